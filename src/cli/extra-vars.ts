import { MusterError } from '../core/errors.ts'
import type { Raw, Variables } from '../core/value.ts'
import { keepSecret, maskAlso } from '../secrets/secrets.ts'
import { parseKeyValues } from '../words/key-value.ts'
import type { Files } from '../yaml/files.ts'
import { variablesFrom } from '../yaml/variables.ts'

const WAYS =
  'Give -e name=value, -e \'{"name": "value"}\' or -e @FILE. Quote a value with spaces twice: -e "name=\'a b\'".'

export function readExtraVars(given: readonly string[], files: Files): Variables {
  const all = new Map<string, Raw>(given.flatMap((text) => [...readOne(text, files)]))
  for (const [name, value] of all) {
    if (!/(^|_)(pass(word|wd|phrase)?|secret(_\w+)?|token)$/i.test(name)) continue
    if (typeof value === 'string') keepSecret(value, 'vault')
    else if (typeof value === 'number' || typeof value === 'bigint') maskAlso(`${value}`, { kind: 'vault' })
  }
  return all
}

function readOne(text: string, files: Files): Variables {
  if (text.startsWith('@')) return files.variables(text.slice(1))
  if (/^\s*[[{]/.test(text)) {
    const variables = variablesFrom(files.parse(text, '--extra-vars'))
    if (variables) return variables
    throw new MusterError('--extra-vars must be a dictionary', { hint: WAYS })
  }
  const { pairs, rest } = parseKeyValues(text)
  // The stray text is not quoted back, since it may be the rest of a password.
  if (rest !== undefined && pairs.size === 0) {
    throw new MusterError('--extra-vars has text that is not name=value', { hint: WAYS })
  }
  return pairs
}
