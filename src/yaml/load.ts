import { MusterError, type Problem } from '../core/errors.ts'
import { Float, type Raw, type Value } from '../core/value.ts'
import type { Vault } from '../vault/vault.ts'
import { Builder, type Reading } from './builder.ts'
import { plainScalar } from './scalars.ts'
import { parseSyntax, type Syntax } from './syntax.ts'

export interface YamlSource {
  readonly file: string
  readonly vault?: Vault | undefined
  readonly warn?: ((problem: Problem) => void) | undefined
}

/** Reads YAML or JSON that the user wrote. positions.ts knows where each part of the result stood. */
export function loadYaml(text: string, { file, vault, warn }: YamlSource): Raw {
  let json: boolean | undefined
  // Few files have such a number, so few are parsed a second time.
  const isJsonFile = () => (json ??= isJson(text))
  const plain = (scalar: string) =>
    hasExponent(scalar) && isJsonFile() ? new Float(Number(scalar)) : plainScalar(scalar)
  return onlyDocument(parseSyntax(text, file), { plain, authored: true, vault, warn })
}

const DATA: Reading = { plain: plainScalar, authored: false }

/** Reads YAML from anywhere else, such as a command's output. Nothing in the result is ever evaluated. */
export function parseYamlData(text: string): Value {
  return asData(() => onlyDocument(parseSyntax(text, ''), DATA) as Value)
}

export function parseYamlDocuments(text: string): Value[] {
  return asData(() => {
    const { tree, documents } = parseSyntax(text, '')
    return documents.map(({ contents }) => new Builder(tree, DATA).build(contents) as Value)
  })
}

function onlyDocument({ tree, documents: [first, second] }: Syntax, reading: Reading): Raw {
  if (!second) return first ? new Builder(tree, reading).build(first.contents) : null
  throw new MusterError('a second YAML document starts here, and only one is allowed', {
    at: tree.locate(second.start),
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

/** JSON has one kind of scalar that YAML 1.1 takes for text: `1e3`. */
const hasExponent = (scalar: string) => /^-?[\d.]+[eE][-+]?\d+$/.test(scalar)

function isJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}
