import type { Probe } from '../../../connection/probe.ts'
import { probePort } from '../../../connection/probe.ts'
import { hostPath, NO_SUCH_PROGRAM, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { PyRegex } from '../../../python/regex.ts'
import type { Host } from '../../sdk/host.ts'
import { DENIED, mayBeHidden } from '../shared/path-script.ts'

export interface Port {
  readonly host: string
  readonly port: number
  readonly connect_timeout: number
}

// POSIX sh has no sockets, but every supported distribution has bash. After the first bytes, the rest gets a moment.
const CONNECT =
  'exec 3<>"/dev/tcp/$0/$1" || exit; printf +; [ -z "$2" ] || { dd bs=65536 count=1; timeout "$2" cat; } <&3 2>&-'
const TIMED_OUT = 124

async function probeFromHost(
  host: Host,
  target: Port,
  regex: PyRegex | undefined,
  signal: AbortSignal,
  patience: number,
): Promise<Probe> {
  const seconds = target.connect_timeout
  const script = sh`LC_ALL=C exec timeout ${seconds} bash -c ${CONNECT} ${target.host} ${target.port} ${regex && patience}`
  const { status, stdout, stderr } = await host.run(script, { signal })
  if (stdout[0] === '+'.charCodeAt(0)) {
    const text = stdout.toString('utf8', 1)
    return !regex || regex.search(text) ? { open: true, text } : { open: false, stage: 'banner', detail: 'no match' }
  }
  if (status === NO_SUCH_PROGRAM) {
    const hint = 'Install them, or wait from the controller with delegate_to: localhost.'
    throw new TaskFailure('waiting for a port on a host needs bash and timeout there', {}, { hint })
  }
  const said = stderr.toString().split('\n')[0]?.split(': ').at(-1)?.toLowerCase() ?? ''
  const detail = status === TIMED_OUT ? `no answer in ${seconds} s` : said
  return { open: false, stage: said.includes('refused') ? 'refused' : 'no route', detail }
}

/** Gives a function that tries the port once, from where the task runs. */
export function portProber(
  host: Host,
  target: Port,
  regex: PyRegex | undefined,
): (signal: AbortSignal) => Promise<Probe> {
  const { connection, dialer } = host.link
  if (connection.settings.transport === 'local') {
    const until = regex && ((text: string) => regex.search(text) !== undefined)
    return (signal) =>
      probePort(dialer, target.host, target.port, { signal, timeoutSeconds: target.connect_timeout, until })
  }
  // A server that sends its greeting slowly is given longer each time.
  let patience = 0.05
  return async (signal) => {
    const probe = await probeFromHost(host, target, regex, signal, patience)
    if (!probe.open && probe.stage === 'banner') patience = Math.min(patience * 4, target.connect_timeout)
    return probe
  }
}

/** `undefined` if the path is absent; else its content, if that is asked for. */
export async function readIfPresent(host: Host, path: string, content: boolean, signal: AbortSignal) {
  const script = sh`path=${hostPath(path)}
[ -e "$path" ] || { ${mayBeHidden(sh`"$path"`)} && ${DENIED}; exit 0; }
printf +; ${content && sh`exec cat <"$path"`}`
  const output = await host.output(script, { signal, readsFile: true })
  return output ? output.slice(1) : undefined
}
