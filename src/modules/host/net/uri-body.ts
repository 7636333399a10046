import { randomBytes } from 'node:crypto'
import { basename } from 'node:path'
import { TaskFailure } from '../../../core/errors.ts'
import type { Value } from '../../../core/value.ts'
import { requireFile } from '../../../jinja/index.ts'
import type { Surroundings } from '../../../jinja/scope.ts'
import { dumpJson } from '../../../python/json.ts'
import { bytesFromText } from '../../../python/surrogate-escape.ts'
import { toText } from '../../../python/text.ts'

export const BODY_FORMATS = ['raw', 'json', 'form-urlencoded', 'form-multipart'] as const

export interface Body {
  readonly bytes: Buffer
  readonly type: string
}

const FORM = 'application/x-www-form-urlencoded'

function formText(body: Value): string {
  const pairs = body instanceof Map ? [...body] : body
  if (!Array.isArray(pairs) || !pairs.every((pair) => Array.isArray(pair) && pair.length === 2)) {
    throw new TaskFailure('a form must be a dictionary, or a list of [name, value] pairs')
  }
  const form = new URLSearchParams()
  for (const [name, values] of pairs as [Value, Value][]) {
    for (const value of [values].flat()) if (value !== null) form.append(toText(name), toText(value))
  }
  return form.toString()
}

const quoted = (name: string) => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`

function part(name: string, value: Value, surroundings: Surroundings): Buffer {
  const field = (key: string) =>
    value instanceof Map && value.get(key) != null ? toText(value.get(key) ?? '') : undefined
  const [file, text] = [field('filename'), value instanceof Map ? field('content') : toText(value)]
  if (file === undefined && text === undefined) {
    throw new TaskFailure(`the form field ${name} needs filename or content`)
  }
  const content =
    text === undefined ? surroundings.readFile(requireFile(file ?? '', 'files', surroundings)) : bytesFromText(text)
  const disposition = `form-data; name=${quoted(name)}${file === undefined ? '' : `; filename=${quoted(basename(file))}`}`
  const type =
    field('mime_type')?.replace(/[\r\n]/g, '') ?? (file === undefined ? 'text/plain' : 'application/octet-stream')
  return Buffer.concat([Buffer.from(`Content-Disposition: ${disposition}\r\nContent-Type: ${type}\r\n\r\n`), content])
}

function multipart(body: Value, surroundings: Surroundings): Body {
  if (!(body instanceof Map)) throw new TaskFailure('a form-multipart body must be a dictionary')
  const boundary = randomBytes(16).toString('hex')
  const pieces = [...body].flatMap(([name, value]) => [
    `--${boundary}\r\n`,
    part(toText(name), value, surroundings),
    '\r\n',
  ])
  const bytes = Buffer.concat([...pieces, `--${boundary}--\r\n`].map((piece) => Buffer.from(piece)))
  return { bytes, type: `multipart/form-data; boundary=${boundary}` }
}

/** Text is sent as it is, whatever the format says. */
export function encodeBody(body: Value, format: (typeof BODY_FORMATS)[number], surroundings: Surroundings): Body {
  if (format === 'form-multipart') return multipart(body, surroundings)
  const type = format === 'json' ? 'application/json' : FORM
  if (typeof body === 'string') return { bytes: bytesFromText(body), type }
  if (format === 'raw' && (body instanceof Map || Array.isArray(body))) {
    throw new TaskFailure('a raw body must be text', {}, { hint: 'Add body_format: json or form-urlencoded.' })
  }
  return { bytes: bytesFromText(format === 'form-urlencoded' ? formText(body) : dumpJson(body)), type }
}
