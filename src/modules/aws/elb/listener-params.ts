// Listeners are written in AWS's own spelling, as in Ansible.

import { toText } from '../../../python/text.ts'
import type { Arguments } from '../../sdk/params.ts'
import { boolean, dictionary, integer, listOf, oneOf, record, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

const texts = () => listOf(text())

const login = {
  SessionCookieName: text(),
  Scope: text(),
  SessionTimeout: integer(),
  OnUnauthenticatedRequest: oneOf('deny', 'allow', 'authenticate'),
  AuthenticationRequestExtraParams: dictionary().map((given) =>
    Object.fromEntries([...given].map(([key, value]) => [toText(key), toText(value)])),
  ),
}

const target = { TargetGroupArn: text(), TargetGroupName: text() }

const actionParams = {
  Type: oneOf('forward', 'redirect', 'fixed-response', 'authenticate-oidc', 'authenticate-cognito').required(),
  ...target,
  Order: integer(),
  ForwardConfig: record({
    TargetGroups: listOf(record({ ...target, Weight: integer() })).required(),
    TargetGroupStickinessConfig: record({ Enabled: boolean(), DurationSeconds: integer() }),
  }),
  RedirectConfig: record({
    Protocol: text().default('#{protocol}'),
    Host: text().default('#{host}'),
    Port: text().default('#{port}'),
    Path: text().default('/#{path}'),
    Query: text().default('#{query}'),
    StatusCode: oneOf('HTTP_301', 'HTTP_302').required(),
  }),
  FixedResponseConfig: record({ StatusCode: text().required(), ContentType: text(), MessageBody: text() }),
  AuthenticateOidcConfig: record({
    Issuer: text().required(),
    AuthorizationEndpoint: text().required(),
    TokenEndpoint: text().required(),
    UserInfoEndpoint: text().required(),
    ClientId: text().required(),
    ClientSecret: text().secret(),
    UseExistingClientSecret: boolean(),
    ...login,
  }),
  AuthenticateCognitoConfig: record({
    UserPoolArn: text().required(),
    UserPoolClientId: text().required(),
    UserPoolDomain: text().required(),
    ...login,
  }),
}

const conditionParams = {
  Field: text().required(),
  Values: texts(),
  HostHeaderConfig: record({ Values: texts() }),
  PathPatternConfig: record({ Values: texts() }),
  HttpHeaderConfig: record({ HttpHeaderName: text(), Values: texts() }),
  HttpRequestMethodConfig: record({ Values: texts() }),
  QueryStringConfig: record({ Values: listOf(record({ Key: text(), Value: text() })) }),
  SourceIpConfig: record({ Values: texts() }),
}

const ruleParams = {
  Priority: integer().required(),
  Conditions: listOf(record(conditionParams)).required(),
  Actions: listOf(record(actionParams)).required(),
}

const listenerParams = {
  Port: integer().required(),
  Certificates: listOf(record({ CertificateArn: text().required() })),
  SslPolicy: text(),
  DefaultActions: listOf(record(actionParams)).required(),
}

const applicationListener = {
  Protocol: oneOf('HTTP', 'HTTPS').oldChoices({ http: 'HTTP', https: 'HTTPS' }).required(),
  ...listenerParams,
  Rules: listOf(record(ruleParams)),
}

const networkListener = {
  Protocol: oneOf('TCP', 'TLS', 'UDP', 'TCP_UDP').oldChoices({ tcp: 'TCP', tls: 'TLS', udp: 'UDP' }).required(),
  ...listenerParams,
  AlpnPolicy: oneOf('HTTP1Only', 'HTTP2Only', 'HTTP2Optional', 'HTTP2Preferred', 'None'),
}

export const applicationListeners = () => listOf(record(applicationListener))
export const networkListeners = () => listOf(record(networkListener))

export type WrittenAction = Arguments<typeof actionParams>
export type WrittenListener = (Arguments<typeof applicationListener> | Arguments<typeof networkListener>) & {
  readonly Rules?: Arguments<typeof ruleParams>[] | undefined
  readonly AlpnPolicy?: string | undefined
}

export function checkListeners(listeners: readonly WrittenListener[] = []): void {
  const refuse = (message: string) => {
    throw new ParameterError('listeners', message)
  }
  const repeatedIn = (numbers: readonly number[]) => numbers.find((each, index) => numbers.indexOf(each) < index)
  const port = repeatedIn(listeners.map(({ Port }) => Port))
  if (port !== undefined) refuse(`two listeners have the port ${port}`)
  for (const { Port, Protocol, Certificates, SslPolicy, Rules = [] } of listeners) {
    const isSecure = Protocol === 'HTTPS' || Protocol === 'TLS'
    if (isSecure && !Certificates?.length) refuse(`the ${Protocol} listener on port ${Port} needs Certificates`)
    if (!isSecure && (Certificates?.length || SslPolicy))
      refuse(`the ${Protocol} listener on port ${Port} takes no certificate or SslPolicy`)
    const priority = repeatedIn(Rules.map(({ Priority }) => Priority))
    if (priority !== undefined) refuse(`two rules on port ${Port} have the priority ${priority}`)
  }
}
