import { MusterError } from '../core/errors.ts'

export const CONTROL_ESCAPES: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' }),
)

/** Reads the backslash escapes of a Python string literal. One that means nothing stays as it is. */
export function decodeEscapes(text: string): string {
  return text.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)/gs, (whole, body: string) => {
    if (/^[0-7]/.test(body)) return String.fromCodePoint(Number.parseInt(body, 8))
    if (/^[xuU]/.test(body)) {
      const code = Number.parseInt(body.slice(1), 16)
      if (code <= 0x10ffff) return String.fromCodePoint(code)
      throw new MusterError(`${whole} is not a complete escape`, { hint: 'Write \\\\ for a backslash.' })
    }
    if (body === '\n') return ''
    return body === '"' || body === "'" ? body : (CONTROL_ESCAPES.get(body) ?? whole)
  })
}
