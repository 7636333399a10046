import { lines, type Script, sh } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import { failureOf } from '../../../sdk/host.ts'
import type { Change, Decision } from '../../../sdk/host-module.ts'
import { pairsOf } from '../../shared/program-output.ts'
import { type Answer, SYSTEM_PATH } from '../../shared/survey.ts'

export const STATES = ['started', 'stopped', 'restarted', 'reloaded'] as const
export type ServiceState = (typeof STATES)[number]

export interface WantedUnit {
  readonly name: string
  readonly state?: ServiceState | undefined
  readonly enabled?: boolean | undefined
  readonly masked?: boolean | undefined
  readonly force?: boolean | undefined
  readonly no_block?: boolean | undefined
  readonly scope?: 'system' | 'user' | 'global' | undefined
}

export interface Unit {
  /** What `systemctl show` says; empty where systemd is not running. */
  readonly properties: ReadonlyMap<string, string>
  /** What `systemctl is-enabled` says. */
  readonly enablement: string
}

export function systemctl({ scope = 'system', force, no_block }: Omit<WantedUnit, 'name'>): Script {
  const bus = scope === 'user' && sh`XDG_RUNTIME_DIR=\${XDG_RUNTIME_DIR:-/run/user/$(id -u)}`
  return sh`${bus} systemctl ${[scope !== 'system' && `--${scope}`, force && '--force', no_block && '--no-block']}`
}

export function unitQuestions({ name, scope }: WantedUnit) {
  return {
    properties: scope !== 'global' && sh`${systemctl({ scope })} show -- ${name}`,
    enablement: sh`${systemctl({ scope })} is-enabled -- ${name}`,
  }
}

export function parseUnit({ properties, enablement }: Record<'properties' | 'enablement', Answer>): Unit {
  return { properties: pairsOf(properties.text), enablement: enablement.text.trim().split('\n').at(-1) ?? '' }
}

export const noSuchService = (name: string) =>
  new MusterError(`Could not find the requested service ${name}: host`, {
    hint: 'Check its name, and that an earlier task installs it.',
  })

/** What gets a service from where it is to the wanted state. */
export function verbFor(state: ServiceState | undefined, running: boolean) {
  if (state === undefined) return undefined
  if (state === 'stopped') return running ? 'stop' : undefined
  if (!running) return 'start'
  return ({ started: undefined, restarted: 'restart', reloaded: 'reload' } as const)[state]
}

/** When it fails, `evidence` runs, and what that prints is added to the message. */
export function control(verb: string, name: string, command: Script, evidence?: Script): Change {
  return async (host) => {
    const completed = await host.run(lines([SYSTEM_PATH, command]), { foreign: true })
    if (completed.status === 0) return undefined
    const more = evidence ? (await host.run(evidence)).stdout.toString() : ''
    throw failureOf(completed, `Unable to ${verb} service ${name}: ${failureOf(completed).message}\n${more}`.trim())
  }
}

// These have no [Install] section of their own, or are another unit's name, so there is nothing to enable.
const ALWAYS_ENABLED = ['enabled', 'static', 'generated', 'transient', 'alias']

export function decideUnit(wanted: WantedUnit, { properties, enablement }: Unit): Decision {
  const { name, state, enabled, masked } = wanted
  const exists = (properties.get('LoadState') ?? 'not-found') !== 'not-found' || !['', 'not-found'].includes(enablement)
  if (!exists && (state !== undefined || enabled !== undefined)) throw noSuchService(name)
  if (state !== undefined && !properties.has('ActiveState')) {
    throw new MusterError(`cannot tell whether ${name} is running`, { hint: 'systemd does not answer on this host.' })
  }
  const running = ['active', 'activating', 'reloading'].includes(properties.get('ActiveState') ?? '')
  const verbs = [
    masked !== undefined && masked !== enablement.startsWith('masked') && (masked ? 'mask' : 'unmask'),
    enabled === true && !ALWAYS_ENABLED.includes(enablement) && 'enable',
    enabled === false && ['enabled', 'alias'].includes(enablement) && 'disable',
    verbFor(state, running || (state === 'stopped' && properties.get('ActiveState') === 'deactivating')),
  ].filter((verb) => typeof verb === 'string')
  const journal = sh`journalctl -q --no-pager -o cat -n 10 ${wanted.scope === 'user' && '--user'} -u ${name}`
  return {
    changes: verbs.map((verb) => control(verb, name, sh`${systemctl(wanted)} ${verb} -- ${name}`, journal)),
    fields: {
      name,
      enabled,
      state: state && (state === 'stopped' ? state : 'started'),
      status: new Map(properties),
    },
  }
}
