// What a stack file says of one host, for the commands that do not run the file. Templates are not worked out.

import { isFile } from '../../core/disk.ts'
import type { Raw, Variables } from '../../core/value.ts'
import { writtenText } from '../../yaml/variables.ts'
import { keyPathOf } from './own-key.ts'
import type { Given } from './read.ts'

const at = (dict: Raw | undefined, key: string): Raw | undefined =>
  (dict instanceof Map ? dict.get(key) : undefined) ?? undefined

export function settingsOfHost(given: Given | undefined, host: string): { keyFile?: string; variables: Variables } {
  const group = host.replace(/-\d+$/, '')
  const groups = at(given?.settings, 'instances')
  if (!given || !(groups instanceof Map) || !groups.has(group)) return { variables: new Map() }
  const layers = [at(given.settings, 'defaults'), groups.get(group)]
  const variables = layers.map((layer) => at(layer, 'vars')).flatMap((vars) => (vars instanceof Map ? [...vars] : []))
  const key = [given.settings, ...layers].map((layer) => at(layer, 'key')).findLast(Boolean)
  const keyFile = typeof key === 'string' ? keyPathOf(key, given.file) : undefined
  return {
    ...(keyFile && isFile(keyFile) && { keyFile }),
    variables: new Map(variables.map(([name, value]) => [writtenText(name), value])),
  }
}
