import type { Value } from '../../core/value.ts'
import { dumpJson, type JsonStyle, parseJson, unicodeEscape } from '../../python/json.ts'
import { prettyRepr } from '../../python/pprint.ts'
import { dumpYaml } from '../../python/yaml-dump.ts'
import { parseYamlData, parseYamlDocuments } from '../../yaml/load.ts'
import { asInteger, asText, flag, itemsOf, oneOf, optional } from '../runtime/convert.ts'
import { repeatText } from '../runtime/operators.ts'
import { Range } from '../runtime/range.ts'
import { bare, type Routine, type Routines, takes } from '../runtime/routine.ts'

const jsonIndent = (indent: Value) => (typeof indent === 'string' ? indent : repeatText(' ', asInteger(indent)))

function separatorsOf(value: Value): JsonStyle['separators'] {
  const [item = null, key = null] = itemsOf(value)
  return [asText(item), asText(key)]
}

// Vault values are always written as text, so the last two options describe what happens anyway.
function toJson(usualIndent: Value, usuallySorted: boolean): Routine {
  return takes(
    'indent? sort_keys? ensure_ascii? separators? vault_to_text? preprocess_unsafe?',
    (value, indent = usualIndent, sortKeys, ascii, separators) =>
      dumpJson(value instanceof Range ? value.items() : value, {
        indent: optional(indent, jsonIndent),
        sortKeys: flag(sortKeys, usuallySorted),
        ensureAscii: flag(ascii, true),
        separators: optional(separators, separatorsOf),
      }),
  )
}

function toYaml(usualIndent: number, usualFlow: boolean | null): Routine {
  return takes(
    'indent? width? sort_keys? default_flow_style? default_style? explicit_start? explicit_end?',
    (value, indent, width, sortKeys, flow = usualFlow, quotes, explicitStart, explicitEnd) =>
      dumpYaml(value, {
        indent: optional(indent, asInteger) ?? usualIndent,
        width: optional(width, asInteger) ?? 80,
        sortKeys: flag(sortKeys, true),
        flow: flow === null ? 'innermost' : flag(flow) ? 'always' : 'never',
        scalarStyle: oneOf('default_style', quotes ?? '', ['', "'", '"', '|']),
        explicitStart: flag(explicitStart),
        explicitEnd: flag(explicitEnd),
      }),
  )
}

export const SERIALIZATION_FILTERS: Routines = {
  to_json: toJson(null, false),
  to_nice_json: toJson(4, true),
  tojson: takes('indent?', (value, indent) =>
    dumpJson(value, { sortKeys: true, indent: optional(indent, jsonIndent) }).replace(/[<>&']/g, unicodeEscape),
  ),
  from_json: bare((value) => parseJson(asText(value))),
  to_yaml: toYaml(2, null),
  to_nice_yaml: toYaml(4, false),
  from_yaml: bare((value) => (typeof value === 'string' ? parseYamlData(value) : value)),
  from_yaml_all: bare((value) => (typeof value === 'string' ? parseYamlDocuments(value) : (value ?? []))),
  pprint: bare(prettyRepr),
}
