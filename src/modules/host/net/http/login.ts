import { createHash, randomBytes } from 'node:crypto'
import { basicLogin } from '../../../../http/basic-login.ts'
import type { Reply, Request } from './exchange.ts'

export interface Credentials {
  readonly user: string
  readonly password: string
}

/** RFC 7616. */
function digestLogin(challenge: string, { method, url }: Request, { user, password }: Credentials): string {
  const pairs = [...challenge.matchAll(/(\w+)=(?:"([^"]*)"|([^\s,]+))/g)]
  const asked = new Map(pairs.map(([, name = '', quoted, bare]) => [name.toLowerCase(), quoted ?? bare]))
  const [realm, nonce, opaque] = ['realm', 'nonce', 'opaque'].map((name) => asked.get(name))
  const algorithm = asked.get('algorithm') ?? 'MD5'
  const hash = (...parts: (string | undefined)[]) =>
    createHash(/^sha-256/i.test(algorithm) ? 'sha256' : 'md5')
      .update(parts.join(':'))
      .digest('hex')
  const [uri, count, cnonce] = [url.pathname + url.search, '00000001', randomBytes(8).toString('hex')]
  const protection = asked.has('qop') ? [count, cnonce, 'auth'] : []
  const response = hash(hash(user, realm, password), nonce, ...protection, hash(method, uri))
  const quoted = Object.entries({ username: user, realm, nonce, uri, response, opaque })
  return `Digest ${[
    ...quoted.flatMap(([name, value]) => (value === undefined ? [] : `${name}="${value}"`)),
    `algorithm=${algorithm}`,
    ...(asked.has('qop') ? ['qop=auth', `nc=${count}`, `cnonce="${cnonce}"`] : []),
  ].join(', ')}`
}

/** The `authorization` header that answers a 401, if the server offers a way that muster knows. */
export function answerChallenge(reply: Reply, request: Request, credentials: Credentials): string | undefined {
  const offers = reply.headers.filter(([name]) => name === 'www-authenticate').map(([, value]) => value)
  const digest = offers.find((offer) => /^digest\s/i.test(offer))
  if (digest) return digestLogin(digest, request, credentials)
  return offers.some((offer) => /(^|,\s*)basic\b/i.test(offer)) ? basicLogin(credentials) : undefined
}
