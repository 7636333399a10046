import { type Json, toJson, type Value } from '../../../core/value.ts'
import { dumpJson, parseJson } from '../../../python/json.ts'
import { parseData } from '../../sdk/dict-text.ts'
import { anything } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

/** A policy as a dictionary or as JSON. It is read as the JSON that IAM takes. */
export const policyDocument = () =>
  anything().map((given, name) => {
    const document = typeof given === 'string' ? parseData(given) : given
    if (document instanceof Map) return dumpJson(document)
    const hint = `Give a dictionary, JSON, or a file's content: "{{ lookup('file', 'policy.json') }}".`
    throw new ParameterError(name, `${name} is not a policy document`, hint)
  })

/** IAM answers with a document URL-encoded. */
export const readDocument = (text = '{}'): Value => parseJson(/^\s*\{/.test(text) ? text : decodeURIComponent(text))

export const isSamePolicy = (a: string | undefined, b: string | undefined): boolean => meaningOf(a) === meaningOf(b)

const meaningOf = (text: string | undefined) =>
  JSON.stringify(normalised({ Version: '2008-10-17', ...(toJson(readDocument(text)) as object) }))

/** IAM respells what it stores: it reorders lists, unwraps those of one item, and writes an account as its ARN. */
function normalised(value: Json, key = ''): Json {
  if (Array.isArray(value)) {
    const items = [...new Set(value.map((item) => JSON.stringify(normalised(item, key))))].sort()
    return JSON.parse(items.length === 1 ? items.join() : `[${items.join()}]`)
  }
  if (typeof value === 'object' && value !== null) {
    const entries = Object.entries(value).filter(([name, field]) => name !== 'Sid' || field !== '')
    return Object.fromEntries(
      entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([name, field]) => [name, normalised(field, name)]),
    )
  }
  if (key === 'Principal' && value === '*') return { AWS: '*' }
  return key === 'AWS' ? String(value).replace(/^arn:[\w-]+:iam::(\d{12}):root$/, '$1') : String(value)
}
