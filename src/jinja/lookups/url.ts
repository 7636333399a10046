import { runCommand } from '../../computing/elsewhere.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { basicLogin } from '../../http/basic-login.ts'
import { splitLines, toText } from '../../python/text.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import { asDict, asText, oneOf, optional } from '../runtime/convert.ts'
import { takes } from '../runtime/routine.ts'
import { type Lookups, switchOption } from './lookup.ts'

// Templates run synchronously and fetch does not, so a child makes the request. Its secrets travel on stdin.
const FETCH = `
const { url, seconds, ...options } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'))
fetch(url, { ...options, signal: AbortSignal.timeout(seconds * 1000) })
  .then(async (reply) => {
    if (!reply.ok) throw new Error('the server answered ' + reply.status + ' ' + reply.statusText)
    process.stdout.write(Buffer.from(await reply.arrayBuffer()))
  })
  .catch((error) => {
    process.stderr.write(error.cause?.message || error.message)
    process.exitCode = 1
  })`

interface Request {
  readonly url: string
  readonly seconds: number
  readonly headers: Record<string, string>
  readonly redirect: 'follow' | 'manual'
}

function download(request: Request, settings: NodeJS.ProcessEnv): string {
  const url = URL.canParse(request.url) ? new URL(request.url) : undefined
  if (!url || url.username) {
    throw new MusterError('expected a URL such as https://HOST/PATH', {
      hint: 'Give any login as username= and password=.',
    })
  }
  const { status, stdout, stderr, trouble } = runCommand({
    program: process.execPath,
    args: ['--no-warnings', '--input-type=commonjs', '-e', FETCH],
    input: JSON.stringify(request),
    env: { ...process.env, ...settings },
  })
  if (status === 0 && !trouble) return Buffer.from(stdout).toString()
  throw new MusterError(`cannot fetch ${url.origin}${url.pathname}: ${trouble ?? stderr}`)
}

function loginHeaders(user: string | undefined, password = ''): Record<string, string> {
  if (user === undefined) return {}
  keepSecret(password)
  return { authorization: basicLogin({ user, password }) }
}

export const URL_LOOKUPS: Lookups = {
  // Nothing is cached and a login is always sent at once, which is all that force and force_basic_auth ask for.
  url: takes(
    'split_lines? headers? username? password? timeout? validate_certs? ca_path? http_agent? follow_redirects? force? force_basic_auth?',
    (
      terms,
      lines,
      extra = new Map(),
      user,
      password,
      timeout = 10,
      validates,
      authority,
      agent = 'ansible-httpget',
      follows = 'all',
    ) => {
      const given = Object.fromEntries(
        Array.from(asDict(extra), ([name, value]) => [toText(name).toLowerCase(), toText(value)]),
      )
      const headers = {
        'user-agent': asText(agent),
        ...loginHeaders(optional(user, toText), optional(password, toText)),
        ...given,
      }
      const stays = ['no', 'none'].includes(
        oneOf('follow_redirects', follows, ['all', 'yes', 'safe', 'urllib2', 'no', 'none']),
      )
      const settings = {
        ...(switchOption(validates, true) ? {} : { NODE_TLS_REJECT_UNAUTHORIZED: '0' }),
        ...(authority ? { NODE_EXTRA_CA_CERTS: asText(authority) } : {}),
      }
      return terms.flatMap((url): Value[] => {
        const text = download(
          { url: asText(url), seconds: Number(toText(timeout)), headers, redirect: stays ? 'manual' : 'follow' },
          settings,
        )
        return switchOption(lines, true) ? splitLines(text) : [text]
      })
    },
  ),
}
