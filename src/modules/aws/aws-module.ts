import { type Ec2, ec2Service } from '../../aws/ec2/service.ts'
import type { Ownership } from '../../aws/ownership.ts'
import type { ResourceKind } from '../../aws/resource-kind.ts'
import type { Turn } from '../../aws/rolling.ts'
import type { Access } from '../../aws/runtime/access.ts'
import type { Service } from '../../aws/runtime/service.ts'
import type { AwsSession } from '../../aws/runtime/session.ts'
import type { Fields } from '../../core/value.ts'
import { localPath } from '../sdk/local-path.ts'
import { type About, defineModule, type Module, type TaskContext } from '../sdk/module.ts'
import { type Arguments, boolean, type Params, path, refused, text } from '../sdk/params.ts'

/** What an AWS module works with. */
export interface Aws {
  readonly task: TaskContext
  readonly session: AwsSession
  /** The session's EC2, which most modules call. */
  readonly ec2: Ec2
  /** The kinds that the module has declared. */
  readonly manages: readonly ResourceKind[]
  /** Under `up` and `plan`. */
  readonly stack: Ownership | undefined
  /** In a stack, unless the task is a dry run. */
  readonly turn: Turn | undefined
}

/** The same task in a session with another signal. */
export const inSession = (aws: Omit<Aws, 'session' | 'ec2'>, session: AwsSession): Aws => ({
  ...aws,
  session,
  ec2: session.api(ec2Service),
})

export const accessParams = {
  region: text().aliases('aws_region', 'ec2_region'),
  profile: text().aliases('aws_profile'),
  access_key: text().aliases('aws_access_key_id', 'aws_access_key', 'ec2_access_key'),
  secret_key: text().aliases('aws_secret_access_key', 'aws_secret_key', 'ec2_secret_key').secret(),
  session_token: text().aliases('aws_session_token', 'security_token', 'aws_security_token', 'access_token').secret(),
  endpoint_url: text().aliases('aws_endpoint_url', 'ec2_url'),
  validate_certs: boolean(),
  aws_ca_bundle: path(),
  aws_config: refused('It configures botocore, which muster does not use. Set MUSTER_EC2_RATES to change the pace.'),
  debug_botocore_endpoint_logs: refused('muster does not use botocore.', false),
}

type AccessArguments = Arguments<typeof accessParams>

/** The task's arguments come first, then its `environment`. */
export function accessOf(args: AccessArguments, environment: ReadonlyMap<string, string>): Access {
  const variable = (...names: string[]) => names.map((name) => environment.get(name)).find(Boolean)
  const credentials =
    args.access_key || args.secret_key || args.profile
      ? {
          profile: args.profile,
          accessKey: args.access_key,
          secretKey: args.secret_key,
          sessionToken: args.session_token,
        }
      : {
          profile: variable('AWS_PROFILE', 'AWS_DEFAULT_PROFILE'),
          accessKey: variable('AWS_ACCESS_KEY_ID', 'AWS_ACCESS_KEY', 'EC2_ACCESS_KEY'),
          secretKey: variable('AWS_SECRET_ACCESS_KEY', 'AWS_SECRET_KEY', 'EC2_SECRET_KEY'),
          sessionToken: variable('AWS_SESSION_TOKEN', 'AWS_SECURITY_TOKEN'),
        }
  return {
    ...credentials,
    region: args.region || variable('AWS_REGION', 'AWS_DEFAULT_REGION', 'EC2_REGION'),
    endpoint: args.endpoint_url || variable('AWS_ENDPOINT_URL', 'AWS_URL', 'EC2_URL'),
    validateCerts: args.validate_certs,
    caBundle: args.aws_ca_bundle ? localPath({ environment }, args.aws_ca_bundle) : variable('AWS_CA_BUNDLE'),
  }
}

interface AwsDefinition<P extends Params, Prepared> extends About<P> {
  readonly manages: readonly ResourceKind[]
  /** The one that it calls first. EC2 by default. */
  readonly service?: Service
  /** For a module that gives one of the access parameters a meaning of its own. */
  access?(args: Arguments<P> & AccessArguments): AccessArguments
  /** Runs before anything is awaited, so in item order, and before AWS is reached: for checks and for claiming slots. */
  prepare?(args: Arguments<P>, task: TaskContext): Prepared
  /** In check mode and under `plan`, `aws.task.check` is set; the functions of lifecycle.ts heed it. */
  run(aws: Aws, args: Arguments<P>, prepared: Prepared): Promise<Fields>
  overlap?(args: Arguments<P>, task: TaskContext): string | undefined
}

/** A module that calls AWS from the controller. It gains the parameters for region, credentials and endpoint. */
export function awsModule<P extends Params, Prepared = undefined>(definition: AwsDefinition<P, Prepared>): Module {
  const { prepare, run, overlap, params, service = ec2Service as Service, ...about } = definition
  return defineModule<Params>({
    collections: ['amazon.aws', 'community.aws'],
    defaultsGroup: 'aws',
    leavesHostAlone: true,
    ...about,
    params: { ...params, ...accessParams },
    overlap: overlap && ((args, task) => overlap(args as Arguments<P>, task)),
    async run(given, task) {
      const args = given as Arguments<P> & AccessArguments
      const stack = task.cloud.ownership
      const turn = task.dryRun ? undefined : stack?.roll.takeTurn()
      try {
        const prepared = prepare?.(args, task) as Prepared
        const access = accessOf(definition.access?.(args) ?? args, task.environment)
        const region = access.region ?? (service.scope === 'global' ? stack?.homeRegion() : undefined)
        const session = (await task.cloud.connect(service, { ...access, region })).until(task.signal)
        const fields = await run(inSession({ task, manages: about.manages, stack, turn }, session), args, prepared)
        turn?.pass('ok')
        return { fields }
      } catch (error) {
        turn?.pass('failed')
        stack?.noteFailure(about.name, task.at)
        throw error
      }
    },
  })
}
