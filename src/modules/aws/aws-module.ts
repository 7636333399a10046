import type { Ec2 } from '../../aws/ec2.ts'
import type { Ownership, Turn } from '../../aws/ownership.ts'
import type { Access } from '../../aws/runtime/client.ts'
import type { Fields } from '../../core/value.ts'
import { type About, defineModule, type Module, type TaskContext } from '../sdk/module.ts'
import { type Arguments, boolean, type Params, path, refused, text } from '../sdk/params.ts'
import { isPlaceholder } from './placeholders.ts'

/** What an AWS module works with. */
export interface Aws {
  readonly task: TaskContext
  readonly ec2: Ec2
  /** Under `up` and `plan`. */
  readonly stack: Ownership | undefined
  /** In a stack, unless the task is a dry run. */
  readonly turn: Turn | undefined
}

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

/** The task's arguments come first, then its `environment`. */
export function accessOf(args: Arguments<typeof accessParams>, environment: ReadonlyMap<string, string>): Access {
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
    caBundle: args.aws_ca_bundle || variable('AWS_CA_BUNDLE'),
  }
}

interface AwsDefinition<P extends Params, Prepared> extends About<P> {
  /** Runs before anything is awaited, so in item order, and before AWS is reached: for checks and for claiming slots. */
  prepare?(args: Arguments<P>, task: TaskContext): Prepared
  /** In check mode and under `plan`, `aws.task.check` is set; the functions of lifecycle.ts heed it. */
  run(aws: Aws, args: Arguments<P>, prepared: Prepared): Promise<Fields>
  overlap?(args: Arguments<P>, task: TaskContext): string | undefined
}

/** A module that calls EC2 from the controller. It gains the parameters for region, credentials and endpoint. */
export function awsModule<P extends Params, Prepared = undefined>(definition: AwsDefinition<P, Prepared>): Module {
  const { prepare, run, overlap, params, ...about } = definition
  return defineModule<Params>({
    collections: ['amazon.aws', 'community.aws'],
    defaultsGroup: 'aws',
    leavesHostAlone: true,
    ...about,
    params: { ...params, ...accessParams },
    overlap: overlap && ((args, task) => overlap(args as Arguments<P>, task)),
    async run(given, task) {
      const args = given as Arguments<P> & Arguments<typeof accessParams>
      const { ownership } = task.cloud
      const stack = ownership && task.dryRun ? withoutEffects(ownership) : ownership
      const turn = task.dryRun ? undefined : stack?.takeTurn()
      try {
        const prepared = prepare?.(args, task) as Prepared
        const ec2 = await task.cloud.connect(accessOf(args, task.environment))
        const fields = await run({ task, ec2: ec2.until(task.signal), stack, turn }, args, prepared)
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

/** A dry run still names what exists, which is then no orphan. Nothing else that it foresees is the stack's plan. */
function withoutEffects(stack: Ownership): Ownership {
  return {
    ...stack,
    note(step) {
      if (isPlaceholder(step.id) || step.kind === 'tags') return
      stack.note(step.action === 'use' ? step : { ...step, action: 'keep', details: [] })
    },
    foresee() {},
  }
}
