import { type Script, sh } from '../../../connection/script.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, integer, oneOf, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { survey } from '../shared/survey.ts'
import { decideInitScript, initScriptQuestions, parseInitScript } from './services/init-script.ts'
import { decideUnit, parseUnit, STATES, unitQuestions } from './services/unit.ts'

function askedIf<K extends string>(condition: Script, questions: Record<K, Script | false>) {
  const guarded = Object.entries<Script | false>(questions).map(([name, question]) => [
    name,
    question && sh`if ${condition}; then ${question}; fi`,
  ])
  return Object.fromEntries(guarded) as Record<K, Script | false>
}

export const service = hostModule({
  name: 'service',
  summary: 'Start, stop, restart or enable a service, under systemd or with an init script.',
  notes: ['When a unit fails to start, the message has the last lines of its journal.'],
  params: {
    name: text().required(),
    state: oneOf(...STATES).oldChoices({ running: 'started' }),
    enabled: boolean().describe('Start it at boot.'),
    use: oneOf('auto', 'systemd', 'systemd_service', 'sysvinit', 'service').default('auto'),
    pattern: text().describe('For an init script with no `status`: text in the command line of its process.'),
    sleep: integer().describe('For an init script: seconds between the stop and the start of a restart.'),
    arguments: text().default('').aliases('args').describe('For an init script: more arguments.'),
    daemon_reload: boolean().aliases('daemon-reload').describe('For systemd: reload it first. That is not a change.'),
    masked: boolean().describe('For systemd.'),
    no_block: boolean().describe('For systemd: do not wait for the unit to start or stop.'),
    runlevel: refused('It is for OpenRC, which muster does not drive.', 'default'),
  },

  async observe(host, wanted) {
    const { name, use } = wanted
    const forced = { systemd: sh`true`, systemd_service: sh`true`, sysvinit: sh`false` }
    const systemd = use === 'auto' || use === 'service' ? sh`[ -d /run/systemd/system ]` : forced[use]
    const reload = wanted.daemon_reload === true && !host.check && sh`systemctl daemon-reload || exit`
    const questions = {
      systemd,
      ...askedIf(systemd, { reload, ...unitQuestions({ name }) }),
      ...askedIf(sh`! ${systemd}`, initScriptQuestions(wanted)),
    }
    const found = await survey(host, questions, { foreign: true })
    if (!found.systemd.ok) {
      const idle = (['daemon_reload', 'masked', 'no_block'] as const).find((key) => wanted[key])
      if (idle) throw new ParameterError(idle, `${idle} is for systemd, which does not run this host's services`)
      return parseInitScript(wanted, found)
    }
    for (const key of ['pattern', 'sleep', 'arguments'] as const) {
      if (wanted[key]) host.warn(`${key} is for init scripts, and systemd has no use for it`)
    }
    return parseUnit(found)
  },

  decide: (wanted, found) => ('properties' in found ? decideUnit(wanted, found) : decideInitScript(wanted, found)),
})
