import { invalidValue, missing } from '../ec2/errors.ts'
import { ApiError } from './api-error.ts'
import type { HttpRequest, Received } from './service.ts'
import type { Shape } from './shape.ts'

/** `Filter.1.Name=x` as the path Filter, 1, Name. */
interface Node {
  text?: string
  readonly children: Map<string, Node>
}

export function readForm({ url, body }: HttpRequest): Received {
  const parameters = new URLSearchParams(body || url.split('?')[1])
  return { action: parameters.get('Action') ?? '', parameters }
}

/**
 * Turns a form into the object that the caller gave its SDK.
 * `errorCode` is for a service that has one code for all that EC2 tells apart.
 */
export function decodeForm(form: URLSearchParams, shape: Shape, errorCode?: string): unknown {
  const root: Node = { children: new Map() }
  for (const [key, text] of form) {
    if (key === 'Action' || key === 'Version') continue
    let node = root
    for (const part of key.split('.')) {
      const child = node.children.get(part) ?? { children: new Map() }
      node.children.set(part, child)
      node = child
    }
    node.text = text
  }
  try {
    return decode(root, shape, '')
  } catch (error) {
    throw errorCode && error instanceof ApiError ? new ApiError(errorCode, error.message) : error
  }
}

function decode({ text = '', children }: Node, shape: Shape, name: string): unknown {
  const invalid = () => invalidValue(`Invalid value '${text}' for ${name}`)
  switch (shape.kind) {
    case 'text':
      return text
    case 'bytes':
      return Buffer.from(text, 'base64')
    case 'boolean':
      if (!/^(true|false)$/i.test(text)) throw invalid()
      return text.toLowerCase() === 'true'
    case 'number':
      if (text === '' || Number.isNaN(Number(text))) throw invalid()
      return Number(text)
    case 'time':
      if (Number.isNaN(Date.parse(text))) throw invalid()
      return new Date(text)
    case 'map of texts': {
      const entries = [...(children.get('entry')?.children.values() ?? [])]
      return Object.fromEntries(entries.map((each) => ['key', 'value'].map((part) => each.children.get(part)?.text)))
    }
    case 'list': {
      // IAM writes `Tags.member.1` where EC2 writes `Tag.1`.
      const items = children.get('member')?.children ?? children
      return [...items].sort(([a], [b]) => Number(a) - Number(b)).map(([, item]) => decode(item, shape.item, name))
    }
    case 'structure': {
      const unknown = [...children.keys()].find((key) => !shape.members.some(({ queryName }) => queryName === key))
      if (unknown !== undefined) throw new ApiError('UnknownParameter', `The parameter ${unknown} is not recognized`)
      const fields: Record<string, unknown> = {}
      for (const member of shape.members) {
        const child = children.get(member.queryName)
        if (child) fields[member.name] = decode(child, member.shape, member.queryName)
        else if (member.required) throw missing(member.queryName)
      }
      return fields
    }
  }
}
