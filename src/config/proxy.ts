import { MusterError } from '../core/errors.ts'
import { keepSecret } from '../secrets/secrets.ts'

/** As boto reads NO_PROXY: an entry stands for a host and all below it, with or without a leading dot. */
export function isBypassed(host: string, port: number, entries: string): boolean {
  const names = entries.toLowerCase().match(/[^\s,]+/g) ?? []
  const matches = (name: string) =>
    [`.${host}`, `.${host}:${port}`].some((each) => each.endsWith(name.replace(/^\*?\.?/, '.')))
  return names.some((name) => name === '*' || matches(name))
}

export function readProxy(written: string): URL {
  const text = written.includes('://') ? written : `http://${written}`
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new MusterError('HTTPS_PROXY is not an http or https URL', {
      hint: 'Write one such as http://proxy.example.com:3128.',
    })
  }
  keepSecret(url.password)
  return url
}
