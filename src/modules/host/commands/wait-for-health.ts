import { pollUntil } from '../../../connection/poll.ts'
import { Script } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, integer, listOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { fetchUrl, summaryOf } from '../net/http/fetch-url.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { portProber } from './wait-conditions.ts'

const ONE_TRY_SECONDS = 5

const within = (least: number, most: number) =>
  integer().map((value, name) => {
    if (value < least || value > most)
      throw new ParameterError(name, `${name} must be from ${least} to ${most}, not ${value}`)
    return value
  })

export const healthParams = {
  port: within(1, 65535).describe('Healthy once it takes a connection.'),
  path: text()
    .map((path, name) => {
      if (!path.startsWith('/')) throw new ParameterError(name, `${name} must start with /, as in /${path}`)
      return path
    })
    .describe('With `port`: healthy once an HTTP GET of it gives a status below 400.'),
  command: text().describe('Healthy once this shell command exits with 0.'),
  timeout: within(1, 86_400).describe('In seconds. 60 by default.'),
}

/** What is wrong with giving these keys together, if anything. */
export function healthMistake(has: (key: string) => boolean): string | undefined {
  if (has('command')) return has('port') || has('path') ? 'takes a command or a port, not both' : undefined
  return has('port') ? undefined : 'needs a port or a command'
}

const params = {
  ...healthParams,
  addresses: listOf(text()).default(['127.0.0.1']).describe('Where the host looks for the port. One answer is enough.'),
}
type Args = Arguments<typeof params>

export const waitForHealth = hostModule({
  name: 'wait_for_health',
  summary: "Wait until a host's own service answers. It is a stack file's `health`. Ansible lacks it.",
  leavesHostAlone: true,
  params,

  async act(host, args) {
    const mistake = healthMistake((key) => Boolean(args[key as keyof Args]))
    if (mistake) throw new ParameterError('port', `the health check ${mistake}`)
    if (host.check) return SKIPPED_IN_CHECK_MODE
    const { timeout = 60 } = args
    let trouble = 'it did not end'
    async function attempt(signal: AbortSignal) {
      const found = await troubleOf(
        { ...host, signal, run: (script, options) => host.run(script, { ...options, signal }) },
        args,
      )
      if (found === undefined) return true
      trouble = found
      return void host.waiting('for the health check to pass')
    }
    if (await pollUntil(attempt, { timeoutSeconds: timeout, longestSleepSeconds: 2, signal: host.signal })) {
      return { fields: { changed: false } }
    }
    const hint = 'If the service only needs longer to start, give the check a larger timeout.'
    throw new TaskFailure(`not healthy after ${timeout} s: ${trouble}`, {}, { hint })
  },
})

/** Nothing, if it is healthy. */
async function troubleOf(host: Host, { command, port = 0, path, addresses }: Args): Promise<string | undefined> {
  if (command) {
    const completed = await host.run(new Script(command), { foreign: true })
    return completed.status === 0 ? undefined : failureOf(completed).message
  }
  let first: string | undefined
  for (const address of addresses) {
    const trouble = path
      ? await pageTrouble(host, `http://${address}:${port}${path}`)
      : await portTrouble(host, address, port)
    if (trouble === undefined) return undefined
    first ??= trouble
  }
  return first
}

async function pageTrouble(host: Host, url: string): Promise<string | undefined> {
  const options = { timeout: ONE_TRY_SECONDS, use_proxy: false, use_netrc: false, follows: () => false }
  const reply = await fetchUrl(host, url, { ...options, http_agent: 'muster' })
  return reply.status >= 200 && reply.status < 400 ? undefined : `${url}: ${summaryOf(reply)}`
}

async function portTrouble(host: Host, address: string, port: number): Promise<string | undefined> {
  const probe = await portProber(
    host,
    { host: address, port, connect_timeout: ONE_TRY_SECONDS },
    undefined,
  )(host.signal)
  return probe.open ? undefined : `${address}:${port}: ${probe.detail}`
}
