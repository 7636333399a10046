import { MusterError, type Problem } from '../core/errors.ts'
import type { Raw, Value } from '../core/value.ts'
import type { Vault } from '../vault/vault.ts'
import { Builder, type Reading } from './builder.ts'
import { jsonScalar, plainScalar } from './scalars.ts'
import { parseSyntax, type Syntax } from './syntax.ts'

export interface YamlSource {
  readonly file: string
  readonly vault?: Vault | undefined
  readonly warn?: ((problem: Problem) => void) | undefined
}

/** Reads YAML or JSON that the user wrote. positions.ts knows where each part of the result stood. */
export function loadYaml(text: string, { file, vault, warn }: YamlSource): Raw {
  const plain = isJson(text) ? jsonScalar : plainScalar
  return onlyDocument(parseSyntax(text, file), { plain, authored: true, vault, warn })
}

const DATA: Reading = { plain: plainScalar, authored: false }

/** Reads YAML from anywhere else, such as a command's output. Nothing in the result is ever evaluated. */
export function parseYamlData(text: string): Value {
  return asData(() => onlyDocument(parseSyntax(text, ''), DATA) as Value)
}

export function parseYamlDocuments(text: string): Value[] {
  return asData(() => {
    const syntax = parseSyntax(text, '')
    return syntax.documents.map(({ contents }) => new Builder(syntax, DATA).build(contents) as Value)
  })
}

function onlyDocument(syntax: Syntax, reading: Reading): Raw {
  const [first, second] = syntax.documents
  if (!second) return new Builder(syntax, reading).build(first?.contents ?? null)
  throw new MusterError('a second YAML document starts here, and only one is allowed', {
    at: syntax.locate(second.range[0]),
    hint: 'Remove this --- line.',
  })
}

/** Data is in no file, so the line moves into the message and the caller supplies the place. */
function asData<T>(parse: () => T): T {
  try {
    return parse()
  } catch (error) {
    if (!(error instanceof MusterError && error.at)) throw error
    throw new MusterError(`${error.message} (line ${error.at.line}, column ${error.at.column} of the text)`)
  }
}

function isJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}
