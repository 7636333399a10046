import { ApiError, invalidValue, missing } from '../errors.ts'
import type { Shape } from './shape.ts'

/** `Filter.1.Name=x` as the path Filter, 1, Name. */
interface Node {
  text?: string
  readonly children: Map<string, Node>
}

/** Turns a form-encoded request into the object that the caller gave its SDK. */
export function decodeRequest(form: URLSearchParams, shape: Shape): unknown {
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
  return decode(root, shape, '')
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
    case 'list':
      return [...children].sort(([a], [b]) => Number(a) - Number(b)).map(([, item]) => decode(item, shape.item, name))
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
