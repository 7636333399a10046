import { lines, type Script, sh } from '../../../connection/script.ts'
import type { Fields } from '../../../core/value.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, integer, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { type Answer, SYSTEM_PATH, survey } from '../shared/survey.ts'
import { atBoot, scriptOf } from './services/init-script.ts'
import { noSuchService, STATES } from './services/unit.ts'

const params = {
  name: text().required().aliases('service').describe('A script in /etc/init.d.'),
  state: oneOf(...STATES),
  enabled: boolean().describe('Start it at boot.'),
  runlevels: listOf(oneOf('0', '1', '2', '3', '4', '5', '6', 'S')).describe('The only ones that `enabled` is for.'),
  pattern: text().describe('For a script with no `status`: text in the command line of its process.'),
  sleep: integer().default(1).describe('Seconds between the stop and the start of a restart.'),
  arguments: text().default('').aliases('args').describe('More arguments for the script.'),
  daemonize: boolean().default(false).describe('Run the script in a session of its own.'),
}
type Wanted = Arguments<typeof params>

/** What a result tells of its two parts, the boot links and the state. */
const NOT_RUN = { changed: false, rc: null, stdout: null, stderr: null }

// Older scripts end with status 0 whatever they find.
const SAYS_STOPPED = /\b(not running|is (stopped|dead))\b/i

const isRunning = (pattern: string | undefined, { ok, text }: Answer) =>
  pattern ? text.includes(pattern) : ok && !SAYS_STOPPED.test(text)

function needsLinks({ enabled, runlevels = [] }: Wanted, startsIn: readonly string[]): boolean {
  if (enabled === undefined) return false
  if (runlevels.length === 0) return enabled !== startsIn.length > 0
  return runlevels.some((level) => startsIn.includes(level) !== enabled)
}

function stateChange({ name, state, sleep, arguments: more, daemonize }: Wanted, running: boolean) {
  const invoke = (verb: string) => sh`${daemonize && 'setsid'} ${scriptOf(name)} ${verb} ${splitWords(more)}`
  if (state === 'reloaded') return { verb: 'reload', script: invoke('reload') }
  if (state === 'restarted') {
    // Some scripts fail to stop what is not running.
    const stop = sh`${invoke('stop')} >/dev/null ${running && sh`|| exit`}`
    return { verb: 'restart', script: lines([stop, sh`sleep ${Math.max(0, sleep)}`, invoke('start')]) }
  }
  const verb = running ? 'stop' : 'start'
  return state && running !== (state === 'started') ? { verb, script: invoke(verb) } : undefined
}

async function perform(host: Host, name: string, step?: { verb: string; script: Script }): Promise<Fields> {
  if (!step || host.check) return { ...NOT_RUN, changed: step !== undefined }
  const completed = await host.run(lines([SYSTEM_PATH, step.script]), { foreign: true })
  const { status, stdout, stderr } = completed
  if (status === 0) return { changed: true, rc: 0, stdout: stdout.toString(), stderr: stderr.toString() }
  throw failureOf(completed, `Failed to ${step.verb} service ${name}: ${failureOf(completed).message}`)
}

export const sysvinit = hostModule({
  name: 'sysvinit',
  summary: 'Start, stop, restart or enable a service through its init script.',
  params,

  async observe(host, { name, state, enabled, pattern }) {
    if (state === undefined && enabled === undefined) {
      throw new ParameterError('state', 'one of the following is required: state, enabled')
    }
    const questions = {
      script: sh`[ -f ${scriptOf(name)} ]`,
      status: state && (pattern ? sh`ps axww -o args= || exit` : sh`${scriptOf(name)} status`),
      links: sh`printf '%s\n' /etc/rc?.d/S[0-9][0-9]${name}`,
    }
    const { script, status, links } = await survey(host, questions, { foreign: true })
    if (!script.ok) throw noSuchService(name)
    return { running: isRunning(pattern, status), startsIn: links.text.match(/(?<=^\/etc\/rc)\w/gm) ?? [] }
  },

  async act(host, wanted, { running, startsIn }) {
    const { name, state, enabled = false, runlevels } = wanted
    const links = { verb: enabled ? 'enable' : 'disable', script: atBoot(name, enabled, runlevels) }
    const steps = [needsLinks(wanted, startsIn) ? links : undefined, stateChange(wanted, running)]
    const status = {
      enabled: { ...(await perform(host, name, steps[0])), runlevels },
      [state ?? 'null']: await perform(host, name, steps[1]),
    }
    const differences = steps.flatMap((step) => (step ? [{ note: `${step.verb} ${name}` }] : []))
    return { fields: { changed: differences.length > 0, name, status }, differences }
  },
})
