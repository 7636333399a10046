import { lines, type Script, sh } from '../../../../connection/script.ts'
import { splitWords } from '../../../../words/shell-words.ts'
import type { Decision } from '../../../sdk/host-module.ts'
import { type Answer, has } from '../../shared/survey.ts'
import { control, noSuchService, type ServiceState, verbFor } from './unit.ts'

export interface WantedService {
  readonly name: string
  readonly state: ServiceState | undefined
  readonly enabled: boolean | undefined
  readonly pattern: string | undefined
  readonly sleep: number | undefined
  readonly arguments: string
}

export interface InitScript {
  readonly exists: boolean
  readonly running: boolean
  readonly enabled: boolean
}

export const scriptOf = (name: string) => `/etc/init.d/${name}`

function invoke({ name, arguments: more }: WantedService, verb: string): Script {
  const words = [verb, ...splitWords(more)]
  return sh`if ${has('service')}; then service ${name} ${words}; else ${scriptOf(name)} ${words}; fi`
}

export function initScriptQuestions(wanted: WantedService) {
  return {
    script: sh`[ -x ${scriptOf(wanted.name)} ]`,
    running: wanted.pattern === undefined ? invoke(wanted, 'status') : sh`ps axww -o args=`,
    links: sh`set -- /etc/rc[2-5].d/S[0-9][0-9]${wanted.name}; [ -e "$1" ]`,
  }
}

export function parseInitScript(
  { pattern }: WantedService,
  { script, running, links }: Record<'script' | 'running' | 'links', Answer>,
): InitScript {
  return {
    exists: script.ok,
    running: pattern === undefined ? running.ok : running.text.includes(pattern),
    enabled: links.ok,
  }
}

/** Without `runlevels`, for those that the script names itself. */
export function atBoot(name: string, enabled: boolean, runlevels: readonly string[] = []): Script {
  const levels = runlevels.length > 0 && ['--level', runlevels.join('')]
  return sh`if ${has('update-rc.d')}; then
  update-rc.d ${name} defaults && update-rc.d ${name} ${enabled ? 'enable' : 'disable'} ${runlevels}
else chkconfig --add ${name} && chkconfig ${levels} ${name} ${enabled ? 'on' : 'off'}; fi`
}

export function decideInitScript(wanted: WantedService, found: InitScript): Decision {
  const { name, state, enabled, sleep } = wanted
  if (!found.exists) throw noSuchService(name)
  const changes = []
  if (enabled !== undefined && enabled !== found.enabled) {
    changes.push(control(enabled ? 'enable' : 'disable', name, atBoot(name, enabled)))
  }
  const verb = verbFor(state, found.running)
  if (verb === 'restart' && sleep) {
    changes.push(control(verb, name, lines([invoke(wanted, 'stop'), sh`sleep ${sleep}`, invoke(wanted, 'start')])))
  } else if (verb) changes.push(control(verb, name, invoke(wanted, verb)))
  return { changes, fields: { name, enabled, state: state && (state === 'stopped' ? state : 'started') } }
}
