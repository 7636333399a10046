import { isDeepStrictEqual } from 'node:util'
import { ParameterError } from '../../../sdk/read-arguments.ts'

export interface SnapOption {
  /** Without one, it is for all snaps of the task. */
  readonly snap: string | undefined
  readonly key: string
  readonly value: string
}

export function parseOption(text: string, parameter: string): SnapOption {
  const [, snap, key, value = ''] = /^(?:([\w-]+):)?(\w[\w.-]*)\s*=\s*(.*)$/s.exec(text.trim()) ?? []
  if (key) return { snap, key, value }
  throw new ParameterError(parameter, `an entry of ${parameter} is not key=value or snap:key=value`)
}

/** As `snap set` reads a value: JSON if it is that, and otherwise text. */
function asData(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}

/** `settings` is what `snap get -d` printed. */
export function isSet(settings: string, { key, value }: SnapOption): boolean {
  const present = key.split('.').reduce((data, part) => Object(data)[part], asData(settings))
  return present === value || isDeepStrictEqual(present ?? null, asData(value))
}
