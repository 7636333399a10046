import type * as Sdk from './ec2/sdk.ts'

type NameOf<Export> = Export extends `${infer Name}Command` ? Name : never
export type Action = NameOf<keyof typeof Sdk>

type Command<A extends Action> = InstanceType<(typeof Sdk)[`${A}Command`]>
export type Input<A extends Action> = Command<A>['input']
export type Output<A extends Action> = Awaited<ReturnType<ReturnType<Command<A>['resolveMiddleware']>>>['output']

export const isRead = (action: Action): boolean => /^(Describe|Get)/.test(action)

/** Sent twice, these would make two, or be refused for what the first one made. The caller must look first. */
const UNREPEATABLE: ReadonlySet<Action> = new Set([
  'AllocateAddress',
  'CreateInternetGateway',
  'CreateSecurityGroup',
  'CreateSubnet',
  'CreateVpc',
  'ImportKeyPair',
])

export const isRepeatable = (action: Action): boolean => !UNREPEATABLE.has(action)

/** These take a client token, which must stay the same across retries. */
export const takesToken = (action: Action): boolean =>
  action === 'RunInstances' || action === 'CreateVolume' || action === 'CreateRouteTable'
