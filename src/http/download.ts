import { readFileSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { codeOf, messageOf } from '../core/errors.ts'
import { type HttpReply, type HttpRequest, REDIRECTS, sendRequest } from './request.ts'

export interface Download extends Pick<HttpRequest, 'headers' | 'seconds' | 'signal' | 'dialer'> {
  readonly url: string
  readonly followsRedirects?: boolean
  readonly validatesCertificate?: boolean
  /** A file of authorities to trust beside the usual ones. */
  readonly authorities?: string | undefined
}

const MOST_REDIRECTS = 20

/** The text at a URL. Any answer but a success is an error. */
export const downloadText = (download: Download): Promise<string> => downloadWith(download, text)

export class HttpRefusal extends Error {
  readonly status: number

  constructor({ status, reason }: HttpReply) {
    super(`the server answered ${status} ${reason}`)
    this.status = status
  }
}

export async function downloadWith<T>(download: Download, read: (body: Readable) => Promise<T>): Promise<T> {
  const { followsRedirects, validatesCertificate, authorities } = download
  const { rootCertificates } = await import('node:tls')
  const ca = authorities === undefined ? undefined : [...rootCertificates, readFileSync(authorities)]
  const tls = { ca, ...(validatesCertificate === false && { rejectUnauthorized: false }) }
  const first = new URL(download.url)
  const { authorization: _login, cookie: _cookie, host: _host, ...harmless } = download.headers ?? {}
  let url = first
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    if (!/^https?:$/.test(url.protocol)) throw new Error(`${url.protocol} is neither http nor https`)
    // A login is for the server that it was written for.
    const headers = url.origin === first.origin ? download.headers : harmless
    const answer = await sendRequest({ ...download, url, headers, tls }, async (reply) => {
      const location = reply.headers.find(([name]) => name === 'location')?.[1]
      if (followsRedirects && location && REDIRECTS.includes(reply.status)) return new URL(location, url)
      if (reply.status < 200 || reply.status > 299) throw new HttpRefusal(reply)
      return { content: await read(reply.body) }
    })
    if (!(answer instanceof URL)) return answer.content
    url = answer
  }
  throw new Error(`the server redirected more than ${MOST_REDIRECTS} times`)
}

/** The same, with an error as words that can pass from one thread to another. */
export const tryDownload = (download: Download): Promise<{ text?: string; trouble?: string }> =>
  downloadText(download).then(
    (text) => ({ text }),
    (error) => ({ trouble: messageOf(error) || codeOf(error) }),
  )
