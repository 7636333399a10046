import { computeElsewhere } from '../../computing/elsewhere.ts'
import { awaitOrBlock } from '../../computing/waits.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { basicLogin } from '../../http/basic-login.ts'
import type { Download } from '../../http/download.ts'
import { tryDownload } from '../../http/download.ts'
import { splitLines, toText } from '../../python/text.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import { asDict, asText, oneOf, optional } from '../runtime/convert.ts'
import { takes } from '../runtime/routine.ts'
import { type Lookups, switchOption } from './lookup.ts'

function download(request: Download): string {
  const url = URL.canParse(request.url) ? new URL(request.url) : undefined
  if (!url || url.username) {
    throw new MusterError('expected a URL such as https://HOST/PATH', {
      hint: 'Give any login as username= and password=.',
    })
  }
  const { text, trouble } = awaitOrBlock(
    JSON.stringify(request),
    (signal) => tryDownload({ ...request, signal }),
    () => computeElsewhere('download', request),
  )
  if (text === undefined) throw new MusterError(`cannot fetch ${url.origin}${url.pathname}: ${trouble}`)
  return text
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
        headers,
        seconds: Number(toText(timeout)),
        followsRedirects: !stays,
        validatesCertificate: switchOption(validates, true),
        authorities: authority ? asText(authority) : undefined,
      }
      return terms.flatMap((url): Value[] => {
        const text = download({ ...settings, url: asText(url) })
        return switchOption(lines, true) ? splitLines(text) : [text]
      })
    },
  ),
}
