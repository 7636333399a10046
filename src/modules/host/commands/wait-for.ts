import { interruptibly } from '../../../computing/heed.ts'
import { unlessItEnds } from '../../../connection/instance-end.ts'
import { pollUntil } from '../../../connection/poll.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { sleep } from '../../../core/sleep.ts'
import type { Fields } from '../../../core/value.ts'
import { compileRegex, type PyRegex } from '../../../python/regex.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, integer, listOf, oneOf, path, text } from '../../sdk/params.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { statusFields } from '../shared/file-status.ts'
import { observePath } from '../shared/observe-path.ts'
import { secondsSince } from './clock.ts'
import { connectionCounter, TCP_STATES } from './tcp-table.ts'
import { portProber, readIfPresent } from './wait-conditions.ts'

const params = {
  host: text().default('127.0.0.1'),
  port: integer(),
  path: path(),
  state: oneOf('started', 'stopped', 'present', 'absent', 'drained')
    .default('started')
    .describe('`drained` waits until the port has no connections.'),
  search_regex: text().describe('What the file must hold, or the port must send.'),
  timeout: integer().default(300).describe('In seconds. With no port or path, the task just waits this long.'),
  delay: integer().default(0).describe('Seconds to wait before the first try.'),
  sleep: integer().default(1).describe('The longest pause between tries. The first pauses are shorter.'),
  connect_timeout: integer().default(5),
  exclude_hosts: listOf(text()).describe('For `drained`: peers whose connections do not count.'),
  active_connection_states: listOf(oneOf(...TCP_STATES)).describe(
    'For `drained`: the states that count. All by default.',
  ),
  msg: text().describe('The message on time-out.'),
}

type Args = Arguments<typeof params>

interface Condition {
  /** Completes "waiting for". */
  readonly what: string
  /** Gives the text that was read once the condition holds. Until then, it may say how far it got. */
  attempt(signal: AbortSignal): Promise<{ text: string } | { progress?: string }>
}

const secondsForOneTry = ({ connect_timeout, timeout }: Args) => Math.max(Math.min(connect_timeout, timeout), 1)

const USUAL_CAUSES = {
  'no route':
    'The usual cause is a security group or firewall that does not let this machine in, or a private address.',
  refused:
    'The host is up, but nothing listens on that port: the service is still starting, failed, or listens elsewhere.',
  banner: 'The port is open, but did not send the expected text.',
}

function portCondition(host: Host, args: Args, port: number, regex: PyRegex | undefined): Condition {
  const address = `${args.host}:${port}`
  const closing = args.state === 'stopped' || args.state === 'absent'
  const probe = portProber(
    host,
    { host: args.host, port, connect_timeout: secondsForOneTry(args) },
    closing ? undefined : regex,
  )
  return {
    what: closing ? `${address} to stop.` : regex ? `search string ${args.search_regex} in ${address}` : address,
    async attempt(signal) {
      const found = await probe(signal)
      if (closing) return found.open ? { progress: 'It still takes connections.' } : { text: '' }
      return found.open ? found : { progress: `The last try ended in: ${found.detail}. ${USUAL_CAUSES[found.stage]}` }
    },
  }
}

function pathCondition(host: Host, args: Args, path: string, regex: PyRegex | undefined): Condition {
  const leaving = args.state === 'absent'
  const what = regex ? `search string ${args.search_regex} in ${path}` : `file ${path}`
  return {
    what: leaving ? `${path} to be absent.` : what,
    async attempt(signal) {
      const text = await readIfPresent(host, path, regex !== undefined, signal)
      const present = text !== undefined && (!regex || (await interruptibly(() => regex.search(text))) !== undefined)
      if (present !== leaving) return { text: text ?? '' }
      return { progress: text === undefined ? 'It does not exist.' : 'It exists.' }
    },
  }
}

async function drainCondition(host: Host, args: Args, port: number): Promise<Condition> {
  const { exclude_hosts: excluded = [], active_connection_states: states = TCP_STATES } = args
  const countConnections = await connectionCounter(host, { host: args.host, port, excluded, states })
  return {
    what: `${args.host}:${port} to drain`,
    async attempt(signal) {
      const count = await countConnections(signal)
      return count === 0 ? { text: '' } : { progress: `It still has ${count} connection(s).` }
    },
  }
}

function checkArguments({ port, path, state, exclude_hosts }: Args): void {
  const fail = (message: string) => new TaskFailure(message, { elapsed: 0 })
  if (port && path) throw fail('port and path parameter can not both be passed to wait_for')
  if (path && (state === 'stopped' || state === 'drained')) throw fail(`state=${state} is for a port, not for a path`)
  if (exclude_hosts && state !== 'drained') throw fail('exclude_hosts should only be with state=drained')
  if (port && (port < 0 || port > 65535)) throw fail(`port must be between 1 and 65535, not ${port}`)
}

const isOpening = ({ state }: Args) => state === 'started' || state === 'present'

/** The first login to a new instance waits until it is really ready, so a fixed delay only wastes time. */
function delayIsNeedless(args: Args, host: Host): boolean {
  return (
    host.link.waitsForFirstLogin &&
    isOpening(args) &&
    args.port === 22 &&
    host.link.instances.at(args.host)?.loggedIn === false
  )
}

async function waitUntil(condition: Condition, args: Args, host: Host, start: number): Promise<string> {
  let progress: string | undefined
  const attempt = async (signal: AbortSignal) => {
    const outcome = await condition.attempt(signal).catch((error) => {
      if (!(error instanceof TaskFailure)) throw error
      throw new TaskFailure(error.message, { ...error.fields, elapsed: secondsSince(start) }, error)
    })
    if ('text' in outcome) return outcome
    if (progress === undefined) host.waiting(`Waiting for ${condition.what}`)
    progress = outcome.progress
    return undefined
  }
  // The delay counts towards the time-out, but one try always runs to its end, so as to say how far it got.
  const left = args.timeout - (Date.now() - start) / 1000
  const timeoutSeconds = Math.max(left, secondsForOneTry(args) + 0.5)
  const awaited = args.port && isOpening(args) ? host.link.instances.at(args.host) : undefined
  const met = await unlessItEnds(awaited, host.signal, (signal) =>
    pollUntil(attempt, { timeoutSeconds, longestSleepSeconds: args.sleep, signal }),
  )
  if (met) return met.text
  if (awaited?.fresh && !awaited.loggedIn) await awaited.showConsole?.()
  const hint = progress ?? (args.port ? `No answer came. ${USUAL_CAUSES['no route']}` : undefined)
  throw new TaskFailure(
    args.msg ?? `Timeout when waiting for ${condition.what}`,
    { elapsed: secondsSince(start) },
    { hint },
  )
}

const regexOf = (pattern: string | undefined) => (pattern ? compileRegex(pattern, { multiline: true }) : undefined)

function matchFields(pattern: string | undefined, text: string): Fields {
  const regex = regexOf(pattern)
  const names = pattern?.match(/(?<=(?<!\\)\(\?P<)\w+/g) ?? []
  const match = regex?.search(text)
  if (!regex || !match) return { match_groups: [], match_groupdict: {} }
  return {
    match_groups: Array.from({ length: regex.groupCount }, (_, index) => match.group(index + 1) ?? null),
    match_groupdict: new Map(names.map((name) => [name, match.group(name) ?? null])),
  }
}

export const waitFor = hostModule({
  name: 'wait_for',
  summary: 'Wait for a port to open, close or drain, for a file, or for a time.',
  needsHost: 'sometimes',
  leavesHostAlone: true,
  notes: [
    'On a host, waiting for a port needs `bash` and `timeout`; `drained` needs Linux.',
    'Under `up`, `delay` is skipped for port 22 of an instance that the run has not yet logged in to.',
  ],
  params,

  // Waits on a host would queue on its shell anyway, and plain sleeps are meant to add up.
  overlap: ({ link }, { host, port }) =>
    port && link.connection.settings.transport === 'local' ? `${host}:${port}` : undefined,

  async act(host, args) {
    checkArguments(args)
    if (host.check) return SKIPPED_IN_CHECK_MODE
    const { port, path, state, search_regex } = args
    const regex = regexOf(search_regex)
    const start = Date.now()
    if (!delayIsNeedless(args, host)) await sleep(args.delay * 1000, host.signal)

    let text = ''
    if (path) text = await waitUntil(pathCondition(host, args, path, regex), args, host, start)
    else if (!port) await sleep(args.timeout * 1000, host.signal)
    else if (state === 'drained') await waitUntil(await drainCondition(host, args, port), args, host, start)
    else text = await waitUntil(portCondition(host, args, port, regex), args, host, start)

    const asked = { state, port: port ?? null, path: path ?? null, search_regex: search_regex ?? null }
    const described = path && statusFields((await observePath(host, path)).status)
    return {
      fields: {
        changed: false,
        ...asked,
        ...matchFields(search_regex, text),
        elapsed: secondsSince(start),
        ...described,
      },
    }
  },
})
