import { hostPath, NO_SUCH_PROGRAM, option, sh, type Word } from '../../../../connection/script.ts'
import { TaskFailure } from '../../../../core/errors.ts'
import type { Host } from '../../../sdk/host.ts'
import { literalPath } from '../../shared/path-script.ts'
import { DEFAULT_TIMEOUT_SECONDS, noReply, type Reply, type Request, type Transport } from './exchange.ts'

const setting = (name: string, value: string) => `${name} = "${value.replace(/["\\]/g, '\\$&')}"\n`

/** The address and the headers may hold secrets, so they reach curl as a configuration on a pipe. */
function configuration({ url, headers }: Request): string {
  const given = [...headers].map(([name, value]) => (value === '' ? `${name};` : `${name}: ${value}`))
  const unwanted = ['accept', 'expect'].filter((name) => !headers.has(name)).map((name) => `${name}:`)
  return setting('url', url.href) + [...given, ...unwanted].map((header) => setting('header', header)).join('')
}

function flags({ method, body, saveTo }: Request, transport: Transport): Word {
  const { timeout = DEFAULT_TIMEOUT_SECONDS } = transport
  const file = (flag: string, path: string | undefined) => option(flag, path ? hostPath(path) : undefined)
  return [
    ['--silent', '--show-error', '--globoff', '--http1.1', '--write-out', '\\n%{http_code}'],
    ['--connect-timeout', timeout, '--speed-time', timeout, '--speed-limit', 1],
    method === 'HEAD' ? '--head' : method !== 'GET' || body ? ['--request', method] : undefined,
    body && ['--data-binary', Buffer.isBuffer(body) ? '@-' : sh`@${literalPath(body.hostFile)}`],
    saveTo ? ['--dump-header', '-', '--output', literalPath(saveTo)] : '--include',
    transport.validate_certs === false && '--insecure',
    file('--cacert', transport.ca_path),
    file('--cert', transport.client_cert),
    file('--key', transport.client_key),
    file('--unix-socket', transport.unix_socket),
    option('--ciphers', transport.ciphers?.join(':')),
    transport.use_proxy === false && ['--noproxy', '*'],
    transport.use_netrc !== false && '--netrc-optional',
    transport.decompress !== false && '--compressed',
  ]
}

/** The final answer may follow others: a proxy's, and "100 Continue". */
function parse(output: Buffer): Reply {
  const end = output.lastIndexOf('\n')
  const status = Number(output.toString('latin1', end + 1))
  for (let at = 0; ; ) {
    const blank = /\r?\n\r?\n/.exec(output.toString('latin1', at, Math.min(end, at + 512 * 1024)))
    if (!blank) return noReply('the answer was not HTTP')
    const [first = '', ...rest] = output.toString('latin1', at, at + blank.index).split(/\r?\n/)
    const [, code, reason = ''] = /^HTTP\S+ (\d+) ?(.*)/.exec(first) ?? []
    at += blank.index + blank[0].length
    if (Number(code) !== status || /^connection established/i.test(reason)) continue
    const headers = rest.flatMap((line) => {
      const [, name, value = ''] = /^([^:\s]+):\s*(.*?)\s*$/.exec(line) ?? []
      return name ? [[name.toLowerCase(), value] as const] : []
    })
    return { status, reason, headers, body: output.subarray(at, end) }
  }
}

/** Sends a request from the host. */
export async function exchangeByCurl(host: Host, request: Request, transport: Transport): Promise<Reply> {
  const isHttp = /^https?:$/.test(request.url.protocol)
  // Other protocols have no headers to tell from the body.
  const words = [flags(request, transport), !isHttp && !request.saveTo && '--no-include']
  const script = sh`{ printf %s ${configuration(request)} | curl -q --config /dev/fd/3 ${words} 3<&0 <&4; } 4<&0`
  const { status, stdout, stderr } = await host.run(script, {
    stdin: Buffer.isBuffer(request.body) ? request.body : undefined,
  })
  if (status === NO_SUCH_PROGRAM) {
    throw new TaskFailure('the host has no curl', {}, { hint: 'Install it in an earlier task: package: name=curl.' })
  }
  if (status !== 0) {
    return noReply(
      stderr
        .toString()
        .split('\n')[0]
        ?.replace(/^curl: \(\d+\) /, '') ?? '',
    )
  }
  if (isHttp) return parse(stdout)
  return { status: 200, reason: 'OK', headers: [], body: stdout.subarray(0, stdout.lastIndexOf('\n')) }
}
