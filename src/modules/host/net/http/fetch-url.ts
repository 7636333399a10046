import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { TaskFailure } from '../../../../core/errors.ts'
import { basicLogin } from '../../../../http/basic-login.ts'
import { REDIRECTS } from '../../../../http/request.ts'
import { toText } from '../../../../python/text.ts'
import { keepSecret } from '../../../../secrets/secrets.ts'
import type { Host } from '../../../sdk/host.ts'
import { boolean, dictionary, listOf, path, refused, text } from '../../../sdk/params.ts'
import { exchangeByCurl } from './curl.ts'
import { exchangeDirectly } from './direct.ts'
import { headerOf, noReply, type Reply, type Request, type Transport } from './exchange.ts'
import { answerChallenge, type Credentials } from './login.ts'

/** What `uri` and `get_url` share. */
export const httpParams = {
  url: text().required(),
  headers: dictionary().map(
    (given) => new Map([...given].map(([name, value]) => [toText(name).toLowerCase(), toText(value)])),
  ),
  url_username: text().aliases('user', 'username'),
  url_password: text().aliases('password').secret(),
  force_basic_auth: boolean().default(false).describe('Send the password at once, without waiting to be asked.'),
  http_agent: text().default('ansible-httpget'),
  unredirected_headers: listOf(text()).describe('Headers to leave out after a redirect.'),
  validate_certs: boolean().default(true),
  client_cert: path(),
  client_key: path(),
  ciphers: listOf(text()),
  decompress: boolean().default(true).describe('Unpack an answer that is sent with `Content-Encoding: gzip`.'),
  use_proxy: boolean().default(true).describe('Obey `http_proxy` and the like.'),
  use_netrc: boolean().default(true),
  use_gssapi: refused('Run curl --negotiate in a command task.', false),
}

export interface FetchOptions extends Transport, Partial<Omit<Request, 'url'>> {
  readonly url_username?: string | undefined
  readonly url_password?: string | undefined
  readonly force_basic_auth?: boolean | undefined
  readonly http_agent?: string | undefined
  readonly unredirected_headers?: readonly string[] | undefined
  /** Whether to follow a redirect with this status. By default, all are followed. */
  readonly follows?: (status: number) => boolean
}

export interface Fetched extends Reply {
  /** Where the answer came from. */
  readonly url: string
  readonly redirected: boolean
  /** Those set along the way too. */
  readonly cookies: ReadonlyMap<string, string>
}

/** muster's own client knows only plain HTTP; where more is needed, and allowed, the controller's curl does it. */
function exchange(host: Host, request: Request, transport: Transport): Promise<Reply> {
  const { connection, dialer, environment } = host.link
  if (connection.settings.transport !== 'local' || !/^https?:$/.test(request.url.protocol)) {
    return exchangeByCurl(host, request, transport)
  }
  const proxied = [...Object.keys(process.env), ...environment.keys()].some((name) => /^https?_proxy$/i.test(name))
  const needsCurl =
    (proxied && transport.use_proxy !== false) ||
    (transport.use_netrc !== false && existsSync(join(homedir(), '.netrc')))
  return (needsCurl && !dialer.confined ? exchangeByCurl : exchangeDirectly)(host, request, transport)
}

function parseAddress(address: string, options: FetchOptions): { url: URL; login?: Credentials; atOnce: boolean } {
  if (!/^(https?|ftp|file):/i.test(address.trim()) || !URL.canParse(address)) {
    throw new TaskFailure(
      `unknown url type: '${address}'`,
      { url: address, status: -1 },
      { hint: 'Start it with https:// or http://.' },
    )
  }
  const url = new URL(address)
  const { url_username, url_password = '', force_basic_auth = false } = options
  if (url_username) return { url, login: { user: url_username, password: url_password }, atOnce: force_basic_auth }
  if (!url.username || url.protocol === 'ftp:') return { url, atOnce: false }
  const login = { user: percentDecode(url.username), password: percentDecode(url.password) }
  keepSecret(url.password)
  url.username = url.password = ''
  return { url, login, atOnce: force_basic_auth }
}

const withHeader = (request: Request, name: string, value: string): Request => ({
  ...request,
  headers: new Map([...request.headers, [name, value]]),
})

function redirect(request: Request, status: number, url: URL, dropped: readonly string[]): Request {
  const repeated = status === 307 || status === 308
  const names = [
    ...dropped.map((name) => name.toLowerCase()),
    ...(repeated ? [] : ['content-type', 'content-length']),
    // A login is for the server that it was written for.
    ...(url.origin === request.url.origin ? [] : ['authorization', 'cookie', 'host']),
  ]
  const headers = new Map([...request.headers].filter(([name]) => !names.includes(name)))
  if (repeated) return { ...request, url, headers }
  return { ...request, url, headers, body: undefined, method: request.method === 'HEAD' ? 'HEAD' : 'GET' }
}

const MOST_REDIRECTS = 10

/** Makes a request from the task's host, logging in and following redirects. */
export async function fetchUrl(host: Host, address: string, options: FetchOptions = {}): Promise<Fetched> {
  const { method = 'GET', body, saveTo, follows = () => true, http_agent = 'ansible-httpget' } = options
  const { url, login, atOnce } = parseAddress(address, options)
  const headers = new Map([['user-agent', http_agent], ['accept-encoding', 'identity'], ...(options.headers ?? [])])
  const broken = [...headers].find((header) => /[\r\n]/.test(header.join('')))
  if (broken) throw new TaskFailure(`the header ${broken[0].trim()} holds a line break`)
  if (login && atOnce) headers.set('authorization', basicLogin(login))

  const jar = new Map<string, Map<string, string>>()
  async function send(request: Request): Promise<Reply> {
    const cookies = jar.get(request.url.hostname) ?? new Map<string, string>()
    const sent =
      cookies.size > 0 && !request.headers.has('cookie') ? withHeader(request, 'cookie', cookieText(cookies)) : request
    const reply = await exchange(host, sent, options)
    for (const [name, value] of reply.headers) {
      const [, key, content = ''] = (name === 'set-cookie' && /^([^=;]+)=([^;]*)/.exec(value)) || []
      if (key) jar.set(request.url.hostname, cookies.set(key.trim(), content.trim()))
    }
    return reply
  }

  let request: Request = { url, method, headers, body, saveTo }
  for (let hops = 0; ; hops++) {
    let reply = await send(request)
    const asked = reply.status === 401 && login && !atOnce && request.url.origin === url.origin
    const answer = asked && answerChallenge(reply, request, login)
    if (answer) reply = await send(withHeader(request, 'authorization', answer))

    const location = REDIRECTS.includes(reply.status) && follows(reply.status) && headerOf(reply, 'location')
    const next = location && URL.canParse(location, request.url.href) && new URL(location, request.url)
    if (next && /^https?:$/.test(next.protocol) && hops < MOST_REDIRECTS) {
      request = redirect(request, reply.status, next, options.unredirected_headers ?? [])
      continue
    }
    if (next && hops === MOST_REDIRECTS) reply = noReply('too many redirects')
    const cookies = new Map([...jar.values()].flatMap((each) => [...each]))
    return { ...reply, url: hops > 0 ? request.url.href : address, redirected: hops > 0, cookies }
  }
}

export const cookieText = (cookies: ReadonlyMap<string, string>): string =>
  [...cookies].map(([name, value]) => `${name}=${value}`).join('; ')

/** The result's `msg`. */
export function summaryOf(reply: Reply): string {
  if (reply.status < 0) return `Request failed: ${reply.reason}`
  if (reply.status >= 300) return `HTTP Error ${reply.status}: ${reply.reason}`
  return `OK (${headerOf(reply, 'content-length') ?? 'unknown'} bytes)`
}

/** What is at an address, fetched by the host. With `saveTo`, it goes to that path there, and the result is empty. */
export async function download(host: Host, url: string, options: FetchOptions = {}): Promise<Buffer> {
  const reply = await fetchUrl(host, url, options)
  if (reply.status !== 200) throw new TaskFailure(`could not download ${url}: ${summaryOf(reply)}`)
  return reply.body
}
