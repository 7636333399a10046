import { MusterError } from '../../core/errors.ts'

export interface Rate {
  readonly burst: number
  readonly perSecond: number
}

/** What muster assumes of EC2. An account with raised limits, or a stand-in, can say otherwise. */
export interface Tuning {
  /** How long a new resource may be missing from a listing. Every wait on EC2 is scaled by it. */
  readonly lagMs: number
  /** By action, or `*` for all. */
  readonly rates: ReadonlyMap<string, Rate>
}

export function readTuning(env: NodeJS.ProcessEnv): Tuning {
  const lag = Number(env.MUSTER_EC2_LAG || 5)
  if (!(lag > 0 && Number.isFinite(lag))) {
    throw new MusterError(`MUSTER_EC2_LAG must be a number of seconds above 0, not "${env.MUSTER_EC2_LAG}"`)
  }
  return { lagMs: lag * 1000, rates: new Map((env.MUSTER_EC2_RATES ?? '').split(',').filter(Boolean).map(readRate)) }
}

function readRate(text: string): [string, Rate] {
  const [, action, burst, perSecond] = /^\s*(\w+|\*)=([\d.]+)\/([\d.]+)\s*$/.exec(text) ?? []
  const rate = { burst: Number(burst), perSecond: Number(perSecond) }
  if (action && rate.burst >= 1 && rate.perSecond > 0) return [action, rate]
  throw new MusterError(`MUSTER_EC2_RATES has "${text}", which is not a rate`, {
    hint: 'Write ACTION=BURST/PER_SECOND, as in RunInstances=20/10. Separate several with commas.',
  })
}
