// Values as muster_plugins.py reads and writes them. JSON has only text keys and no dates, so each object names its type.
import { type Dict, Opaque, toDict, type Value } from '../../core/value.ts'
import { Bytes } from '../../jinja/runtime/bytes.ts'
import { DateTime } from '../../python/datetime.ts'
import { tuple } from '../../python/objects.ts'

export function toWire(value: Value): Value {
  if (Array.isArray(value)) return Array.from(value, toWire)
  if (value instanceof Map) return toDict({ dict: Array.from(value, toWire) })
  if (value instanceof DateTime) return toDict({ [value.typeName]: value.fields(), offset: value.offset ?? null })
  return value instanceof Opaque ? value.toJSON() : value
}

export function fromWire(value: Value): Value {
  if (Array.isArray(value)) return value.map(fromWire)
  if (!(value instanceof Map)) return value
  const [[type, content] = []] = value as Dict
  if (type === 'dict') return new Map((content as Value[]).map(fromWire) as [Value, Value][])
  if (type === 'tuple') return tuple((content as Value[]).map(fromWire))
  if (type === 'bytes') return new Bytes(Buffer.from(content as string, 'base64'))
  const offset = (value.get('offset') ?? undefined) as number | undefined
  return DateTime.of(type as DateTime['typeName'], content as number[], offset) ?? null
}
