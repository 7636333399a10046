import { MusterError } from '../../core/errors.ts'
import { toDict, type Value } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { asDict, asInteger, asText, entriesOf, flag, isIterable, oneOf, optional } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'
import { isUndefined } from '../runtime/undefined.ts'
import { bytesOf } from './encodings.ts'

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
}

const escapeHtml = (value: Value) => toText(value).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character)

function stripTags(text: string): string {
  const { decodeHTML }: typeof import('entities') = require('entities')
  return decodeHTML(
    text
      .replace(/<!--.*?-->/gs, '')
      .replace(/<[^>]*>/g, '')
      .trim()
      .replace(/\s+/g, ' '),
  )
}

const percentEncoded = (value: Value) =>
  bytesOf(value)
    .toString('latin1')
    .replace(/[^\w.~-]/g, (byte) => `%${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`)

function urlEncode(value: Value): string {
  if (typeof value === 'string' || !isIterable(value)) return percentEncoded(value).replaceAll('%2F', '/')
  return entriesOf(value)
    .map((pair) => pair.map(percentEncoded).join('='))
    .join('&')
    .replaceAll('%20', '+')
}

const URL_PARTS = ['fragment', 'hostname', 'netloc', 'password', 'path', 'port', 'query', 'scheme', 'username'] as const

/** Splits without normalising anything, unlike `new URL`. */
export function splitUrl(url: string) {
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] =
    /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is.exec(
      url.trimStart().replace(/[\t\r\n]/g, ''),
    ) ?? []
  const [, login, bracketed, host, port] = /^(?:(.*)@)?(?:\[([^\]]*)\]|([^:]*))(?::(.*))?/.exec(netloc) ?? []
  const [username = null, password = null] = login?.split(/:(.*)/) ?? []
  const hostname = (bracketed ?? host)?.toLowerCase() || null
  return {
    fragment,
    hostname,
    netloc,
    password,
    path,
    port: port || null,
    query,
    scheme: scheme.toLowerCase(),
    username,
  }
}

function portNumber(port: string | null): number | null {
  if (port === null || (/^\d+$/.test(port) && Number(port) < 65_536)) return port === null ? null : Number(port)
  throw new MusterError("the URL's port is not a number from 0 to 65535")
}

function linkify(word: string, attributes: string, longest: number): string {
  const [, before = '', middle = '', after = ''] = /^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$/s.exec(word) ?? []
  const isWeb = /^(https?:\/\/\S+|www\.\S+\.\S+|[\w.-]{2,}\.(com|net|int|edu|gov|org|info|mil)([/:?#]\S*)?)$/i.test(
    middle,
  )
  if (isWeb) {
    const shown = middle.length > longest ? `${middle.slice(0, longest)}...` : middle
    return `${before}<a href="${/^https?:/.test(middle) ? '' : 'https://'}${middle}"${attributes}>${shown}</a>${after}`
  }
  const address = /^(?:mailto:)?([^\s:@]+@\w[\w.-]*\.\w+)$/.exec(middle)?.[1]
  return address ? `${before}<a href="mailto:${address}">${address}</a>${after}` : word
}

export const WEB_FILTERS: Routines = {
  escape: bare(escapeHtml),
  e: bare(escapeHtml),
  forceescape: bare(escapeHtml),
  safe: bare(toText),
  striptags: bare((value) => stripTags(toText(value))),
  xmlattr: takes('autospace?', (value, leadingSpace) => {
    const attributes = [...asDict(value)]
      .filter(([, item]) => item !== null && !isUndefined(item))
      .map(([name, item]) => {
        if (/[\s/>=]/.test(asText(name))) throw new MusterError(`"${name}" cannot be the name of an attribute`)
        return ` ${escapeHtml(name)}="${escapeHtml(item)}"`
      })
    return attributes.join('').slice(flag(leadingSpace, true) ? 0 : 1)
  }),
  urlize: takes('trim_url_limit? nofollow? target? rel?', (value, longest, noFollow, target = null, rel = null) => {
    const relations = new Set([
      'noopener',
      ...(flag(noFollow) ? ['nofollow'] : []),
      ...(rel === null ? [] : escapeHtml(rel).split(' ')),
    ])
    const attributes = ` rel="${[...relations].sort().join(' ')}"${target === null ? '' : ` target="${escapeHtml(target)}"`}`
    return escapeHtml(value).replace(/\S+/g, (word) =>
      linkify(word, attributes, optional(longest, asInteger) ?? word.length),
    )
  }),
  urlencode: bare(urlEncode),
  urldecode: bare((value) =>
    asText(value)
      .replaceAll('+', ' ')
      .replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString()),
  ),
  urlsplit: takes('query?', (value, part = '') => {
    const written = splitUrl(asText(value))
    const parts = { ...written, port: portNumber(written.port) }
    return part === '' ? toDict(parts) : parts[oneOf('the part', part, URL_PARTS)]
  }),
}
