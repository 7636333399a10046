/** How a value is laid out on the wire. */
export type Shape =
  | { readonly kind: 'text' | 'number' | 'boolean' | 'time' | 'bytes' | 'map of texts' }
  | { readonly kind: 'list'; readonly item: Shape; readonly itemName: string }
  | { readonly kind: 'structure'; readonly members: readonly Member[] }

export interface Member {
  readonly name: string
  readonly queryName: string
  readonly xmlName: string
  /** Its name in a REST call's query string, if that is where it goes. */
  readonly httpQuery: string | undefined
  /** Its name among the headers, if that is where it goes. */
  readonly httpHeader: string | undefined
  readonly required: boolean
  readonly shape: Shape
}

export interface Operation {
  readonly request: Shape
  readonly reply: Shape
  /** Only for a REST call. */
  readonly http: Route | undefined
}

type Route = readonly [method: string, path: string, status: number]
type Traits =
  | number
  | {
      readonly xmlName?: string
      readonly ec2QueryName?: string
      readonly httpQuery?: string
      readonly httpHeader?: string
      readonly http?: Route
    }
type Reference = Schema | (() => Schema)
type MemberSchema = Reference | readonly [Reference, Traits]
/** Smithy's static schemas, as far as the sandbox's services use them. */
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
  [128, { kind: 'map of texts' }],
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
    const { shape, xmlName = name, ec2QueryName, httpQuery, httpHeader } = unwrap(schemas[index] ?? 'unit')
    const queryName = ec2QueryName ?? xmlName.charAt(0).toUpperCase() + xmlName.slice(1)
    return { name, queryName, xmlName, httpQuery, httpHeader, required: index < requiredCount, shape }
  })
  return { kind: 'structure', members }
}

/** The SDK names each call's description after the call, with a `$` at the end. */
export type ActionsOf<Schemas> = keyof Schemas extends `${infer Name}$` ? Name : never

/** A service's calls, from the SDK's descriptions of them. Each is read when first used. */
export function operationsOf<Schemas extends Record<`${string}$`, unknown>>(schemas: Schemas) {
  type Action = ActionsOf<Schemas>
  const known = new Map<Action, Operation>()
  return {
    actions: Object.keys(schemas).map((name) => name.slice(0, -1) as Action),
    isAction: (name: string): name is Action => Object.hasOwn(schemas, `${name}$`),
    operation(action: Action): Operation {
      const [, , , traits, request, reply] = schemas[`${action}$` as keyof Schemas] as OperationSchema
      const http = typeof traits === 'number' ? undefined : traits.http
      const operation = known.get(action) ?? { request: shapeOf(request), reply: shapeOf(reply), http }
      known.set(action, operation)
      return operation
    },
  }
}
