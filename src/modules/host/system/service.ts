import { type Script, sh } from '../../../connection/script.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, integer, oneOf, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { survey } from '../shared/survey.ts'
import { decideInitScript, initScriptQuestions, parseInitScript } from './services/init-script.ts'
import { checkNamed, NO_UNIT, systemdQuestions } from './services/systemd.ts'
import { decideUnit, parseUnit, STATES } from './services/unit.ts'

function askedIf<K extends string>(condition: Script, questions: Record<K, Script | false>) {
  const guarded = Object.entries<Script | false>(questions).map(([name, question]) => [
    name,
    question && sh`if ${condition}; then ${question}; fi`,
  ])
  return Object.fromEntries(guarded) as Record<K, Script | false>
}

const FOR_SYSTEMD = ['daemon_reload', 'daemon_reexec', 'scope', 'force', 'masked', 'no_block'] as const

export const service = hostModule({
  name: 'service',
  summary: 'Start, stop, restart or enable a service, under systemd or with an init script.',
  notes: ['When a unit fails to start, the message has the last lines of its journal.'],
  params: {
    name: text().aliases('service', 'unit').describe('Needed unless systemd is only to be reloaded.'),
    state: oneOf(...STATES).oldChoices({ running: 'started' }),
    enabled: boolean().describe('Start it at boot.'),
    use: oneOf('auto', 'systemd', 'systemd_service', 'sysvinit', 'service').default('auto'),
    pattern: text()
      .unsetIfEmpty()
      .describe('For an init script with no `status`: text in the command line of its process.'),
    sleep: integer().describe('For an init script: seconds between the stop and the start of a restart.'),
    arguments: text().default('').aliases('args').describe('For an init script: more arguments.'),
    daemon_reload: boolean().aliases('daemon-reload').describe('For systemd: reload it first. That is not a change.'),
    daemon_reexec: boolean().aliases('daemon-reexec').describe('For systemd: restart it first. That is not a change.'),
    scope: oneOf('system', 'user', 'global').describe('For systemd.'),
    force: boolean().describe('For systemd: replace links that are in the way.'),
    masked: boolean().describe('For systemd.'),
    no_block: boolean().describe('For systemd: do not wait for the unit to start or stop.'),
    runlevel: refused('It is for OpenRC, which muster does not drive.', 'default'),
  },

  async observe(host, wanted) {
    const { name, use } = wanted
    checkNamed(wanted)
    const forced = { systemd: sh`true`, systemd_service: sh`true`, sysvinit: sh`false` }
    const systemd = use === 'auto' || use === 'service' ? sh`[ -d /run/systemd/system ]` : forced[use]
    const named = { ...wanted, name: name ?? '' }
    const questions = {
      systemd,
      ...askedIf(systemd, systemdQuestions(wanted, host.check)),
      ...askedIf(name === undefined ? sh`false` : sh`! ${systemd}`, initScriptQuestions(named)),
    }
    const found = await survey(host, questions, { foreign: true })
    if (!found.systemd.ok) {
      const idle = FOR_SYSTEMD.find((key) => wanted[key] && wanted[key] !== 'system')
      if (idle) throw new ParameterError(idle, `${idle} is for systemd, which does not run this host's services`)
      return parseInitScript(named, found)
    }
    for (const key of ['pattern', 'sleep', 'arguments'] as const) {
      if (wanted[key]) host.warn(`${key} is for init scripts, and systemd has no use for it`)
    }
    return parseUnit(found)
  },

  decide({ name, ...wanted }, found) {
    if (name === undefined) return NO_UNIT
    return 'properties' in found ? decideUnit({ name, ...wanted }, found) : decideInitScript({ name, ...wanted }, found)
  },
})
