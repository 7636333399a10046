import type { ConnectionOptions } from 'node:tls'
import { MusterError } from '../../core/errors.ts'
import { asBoolean } from '../../core/value.ts'
import { basicLogin } from '../../http/basic-login.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import { localPath } from '../sdk/local-path.ts'
import type { TaskContext } from '../sdk/module.ts'
import { at, listAt, textAt } from './data.ts'
import { type Identity, runExecPlugin } from './exec-plugin.ts'
import { chooseContext, loadKubeconfigs, pemIn, readAt, type Section } from './kubeconfig.ts'
import type { AccessArguments } from './params.ts'

/** Where the API server is, and how to be let in. */
export interface Access {
  readonly server: URL
  readonly tls: ConnectionOptions
  readonly headers: Record<string, string | string[]>
}

/** From the task's parameters, then K8S_AUTH_ variables, then the kubeconfig. */
export async function findAccess(args: AccessArguments, task: TaskContext): Promise<Access> {
  const folder = task.connection.settings.localFolder
  const variable = (name: string) => task.environment.get(name) || process.env[name] || undefined
  const auth = (name: string) => variable(`K8S_AUTH_${name}`)
  const file = (path: string | undefined) => path && readAt(folder, localPath(task, path))

  const host = args.host ?? auth('HOST')
  const kubeconfig = args.kubeconfig || auth('KUBECONFIG')
  const named = typeof kubeconfig === 'string' ? localPath(task, kubeconfig) : kubeconfig
  const context = args.context ?? auth('CONTEXT')
  const given: Identity = {
    token: args.api_key ?? auth('API_KEY'),
    cert: file(args.client_cert ?? auth('CERT_FILE')),
    key: file(args.client_key ?? auth('KEY_FILE')),
  }
  // The usual kubeconfig's credentials must not go to some other server that the task names.
  const source = named ?? (host && !context ? undefined : (variable('KUBECONFIG') ?? '~/.kube/config'))
  const { cluster, user } = source ? chooseContext(loadKubeconfigs(source, folder), context) : NO_KUBECONFIG
  if (at(cluster.fields, 'proxy-url')) throw new MusterError('muster does not support proxy-url in a kubeconfig')

  const username = args.username ?? auth('USERNAME')
  const { token, cert, key } =
    given.token || given.cert || username || !user ? given : await identityOf(user, cluster, task)
  const account = username ?? textAt(user?.fields, 'username')
  const password = args.password ?? auth('PASSWORD') ?? textAt(user?.fields, 'password')
  for (const secret of [token, key, password]) keepSecret(secret ?? '')
  const basic = account && basicLogin({ user: account, password })
  const groups = args.impersonate_groups ?? auth('IMPERSONATE_GROUPS')?.split(',')
  const headers = Object.entries({
    authorization: token ? `Bearer ${token.trim()}` : basic,
    'impersonate-user': args.impersonate_user ?? auth('IMPERSONATE_USER') ?? textAt(user?.fields, 'as'),
    'impersonate-group': groups ?? listAt(user?.fields, 'as-groups').map(String),
  })
  const verifies = args.validate_certs ?? asBoolean(auth('VERIFY_SSL'))
  return {
    server: serverUrl(host ?? textAt(cluster.fields, 'server') ?? ''),
    headers: Object.fromEntries(headers.flatMap(([name, value]) => (value?.length ? [[name, value]] : []))),
    tls: {
      cert,
      key,
      ca: file(args.ca_cert ?? auth('SSL_CA_CERT')) ?? pemIn(cluster, 'certificate-authority'),
      servername: textAt(cluster.fields, 'tls-server-name'),
      rejectUnauthorized: verifies ?? at(cluster.fields, 'insecure-skip-tls-verify') !== true,
    },
  }
}

const NO_KUBECONFIG = { cluster: { fields: undefined, folder: '' }, user: undefined }

async function identityOf(user: Section, cluster: Section, { shell }: TaskContext): Promise<Identity> {
  if (at(user.fields, 'exec')) return runExecPlugin(shell, user, cluster)
  if (at(user.fields, 'auth-provider')) {
    throw new MusterError('muster does not support auth-provider in a kubeconfig', { hint: 'Use an exec plugin.' })
  }
  const tokenFile = textAt(user.fields, 'tokenFile')
  return {
    token: textAt(user.fields, 'token') ?? (tokenFile && readAt(user.folder, tokenFile)),
    cert: pemIn(user, 'client-certificate'),
    key: pemIn(user, 'client-key'),
  }
}

function serverUrl(text: string): URL {
  const spelt = /^https?:\/\//.test(text) ? text : `https://${text}`
  if (!URL.canParse(spelt)) throw new MusterError(`"${text}" is not the URL of a Kubernetes API server`)
  return new URL(spelt)
}
