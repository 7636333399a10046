import * as operations from './operations.ts'

/** How a value is laid out on the wire. */
export type Shape =
  | { readonly kind: 'text' | 'number' | 'boolean' | 'time' | 'bytes' }
  | { readonly kind: 'list'; readonly item: Shape; readonly itemName: string }
  | { readonly kind: 'structure'; readonly members: readonly Member[] }

export interface Member {
  readonly name: string
  readonly queryName: string
  readonly xmlName: string
  readonly required: boolean
  readonly shape: Shape
}

type Traits = number | { readonly xmlName?: string; readonly ec2QueryName?: string }
type Reference = Schema | (() => Schema)
type MemberSchema = Reference | readonly [Reference, Traits]
/** Smithy's static schemas, as far as EC2 uses them. */
type Schema =
  | number
  | 'unit'
  | readonly [0, string, string, Traits, Reference]
  | readonly [1, string, string, Traits, MemberSchema]
  | readonly [3, string, string, Traits, readonly string[], readonly MemberSchema[], number?]
type OperationSchema = readonly [9, string, string, Traits, Reference, Reference]

const SCALARS = new Map<number, Shape>([
  [0, { kind: 'text' }],
  [1, { kind: 'number' }],
  [2, { kind: 'boolean' }],
  [4, { kind: 'time' }],
  [5, { kind: 'time' }],
  [21, { kind: 'bytes' }],
])
const LIST_BIT = 64

const hasTraits = (member: MemberSchema): member is readonly [Reference, Traits] =>
  Array.isArray(member) && member.length === 2

function unwrap(member: MemberSchema) {
  const [reference, traits] = hasTraits(member) ? member : [member, 0]
  return { shape: shapeOf(reference), ...(typeof traits === 'number' ? {} : traits) }
}

function shapeOf(reference: Reference): Shape {
  const schema = typeof reference === 'function' ? reference() : reference
  if (schema === 'unit') return { kind: 'structure', members: [] }
  if (typeof schema === 'number') {
    if (schema & LIST_BIT) return { kind: 'list', item: shapeOf(schema ^ LIST_BIT), itemName: 'member' }
    const scalar = SCALARS.get(schema)
    if (!scalar) throw new Error(`the SDK describes a value of unknown type ${schema}`)
    return scalar
  }
  if (schema[0] === 0) return shapeOf(schema[4])
  if (schema[0] === 1) {
    const { shape, xmlName = 'member' } = unwrap(schema[4])
    return { kind: 'list', item: shape, itemName: xmlName }
  }
  const [, , , , names, schemas, requiredCount = 0] = schema
  const members = names.map((name, index) => {
    const { shape, xmlName = name, ec2QueryName } = unwrap(schemas[index] ?? 'unit')
    const queryName = ec2QueryName ?? xmlName.charAt(0).toUpperCase() + xmlName.slice(1)
    return { name, queryName, xmlName, required: index < requiredCount, shape }
  })
  return { kind: 'structure', members }
}

export type Action = keyof typeof operations extends `${infer Name}$` ? Name : never

const SCHEMAS = { ...operations }

export const isAction = (name: string): name is Action => Object.hasOwn(SCHEMAS, `${name}$`)

const known = new Map<Action, { request: Shape; reply: Shape }>()

export function shapesOf(action: Action): { request: Shape; reply: Shape } {
  const [, , , , request, reply] = SCHEMAS[`${action}$`] as unknown as OperationSchema
  const shapes = known.get(action) ?? { request: shapeOf(request), reply: shapeOf(reply) }
  known.set(action, shapes)
  return shapes
}
