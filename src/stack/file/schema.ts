import type { Json } from '../../core/value.ts'
import type { Declaration, Params } from '../../modules/sdk/params.ts'
import { LITERAL_ONLY, stackFileParams } from './declaration.ts'

type Schema = { [key: string]: Json }

const TEMPLATE: Schema = { type: 'string', pattern: '\\{[{%]' }

/** A JSON Schema for editors, made from the declaration that validates a stack file. */
export function stackFileSchema(): Schema {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'muster stack file',
    ...recordSchema(stackFileParams),
  }
}

function recordSchema(params: Params): Schema {
  const entries = Object.entries(params).map(([name, { declaration }]) => [name, declaration] as const)
  const property = (name: string, declaration: Declaration): Schema => ({
    description: declaration.description ?? '',
    anyOf: [schemaOf(declaration), ...(LITERAL_ONLY.has(name) ? [] : [TEMPLATE])],
  })
  return {
    type: ['object', 'null'],
    properties: Object.fromEntries(entries.map(([name, declaration]) => [name, property(name, declaration)])),
    required: entries.filter(([, { required }]) => required).map(([name]) => name),
    additionalProperties: false,
  }
}

function schemaOf({ type, item, fields }: Declaration): Schema {
  if (fields) return recordSchema(fields)
  const each = item ? schemaOf(item.declaration) : {}
  if (type === 'dictionary') return { type: 'object', additionalProperties: each }
  if (type === 'list') return { anyOf: [{ type: 'array', items: each }, each] }
  if (type === 'text' || type === 'path') return { type: ['string', 'number'] }
  return type === 'any' ? {} : { type }
}
