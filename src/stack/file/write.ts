import { Document, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml'
import { Float, Opaque, type Raw, Template } from '../../core/value.ts'

/** Part of a playbook that is being written. `undefined` properties are left out. */
export type Written = Raw | undefined | readonly Written[] | Map<Raw, Written> | { readonly [key: string]: Written }

export function writePlaybook(plays: readonly Written[]): string {
  const document = new Document(nodeOf(plays), { version: '1.1', aliasDuplicateObjects: false })
  return document.toString({ lineWidth: 0, directives: false })
}

function nodeOf(written: Written): unknown {
  if (written instanceof Template) return written.text
  if (written instanceof Float) return Object.assign(new Scalar(written.value), { minFractionDigits: 1 })
  if (written instanceof Opaque) return written.toString()
  // Text that only looks like a template must stay text.
  if (typeof written === 'string' && /\{[{%#]/.test(written)) {
    return Object.assign(new Scalar(written), { tag: '!unsafe' })
  }
  if (typeof written !== 'object' || written === null) return written
  if (Array.isArray(written)) return Object.assign(new YAMLSeq(), { items: written.map(nodeOf) })
  const entries: [Written, Written][] = written instanceof Map ? [...written] : Object.entries(written)
  // Not a Map, which YAML 1.1 would write as a list.
  const map = new YAMLMap()
  map.items = entries.flatMap(([key, value]) => (value === undefined ? [] : new Pair(nodeOf(key), nodeOf(value))))
  return map
}
