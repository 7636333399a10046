import { ParameterError } from '../../../sdk/read-arguments.ts'
import { rowsOf } from '../../shared/program-output.ts'

/** A list is split at commas, which also stand inside `django>1,<3` and `celery[redis,sqs]`. */
export function rejoin(pieces: readonly string[]): string[] {
  const whole: string[] = []
  for (const piece of pieces.map((each) => each.trim()).filter(Boolean)) {
    const continues = /^[<>=!~]/.test(piece) || /\[[^\]]*$/.test(whole.at(-1) ?? '')
    whole.push(continues && whole.length > 0 ? `${whole.pop()},${piece}` : piece)
  }
  return whole
}

export function withVersion(names: readonly string[], version: string | undefined): readonly string[] {
  if (version === undefined) return names
  const [name] = names
  if (name === undefined || names.length > 1 || /[<>=]/.test(name)) {
    throw new ParameterError('version', 'version needs exactly one name, with no version of its own')
  }
  return [`${name}${/^\d/.test(version) ? '==' : ''}${version}`]
}

const canonical = (name: string) => name.toLowerCase().replace(/[-_.]+/g, '-')

/** Reads `pip list --format=freeze`. */
export function parseFrozen(text: string): Map<string, string> {
  const pairs = rowsOf(text).map((row) => row.split('=='))
  return new Map(pairs.map(([name = '', version = '']) => [canonical(name), version]))
}

function meets(version: string, clause: string): boolean {
  const [, operator = '', wanted = ''] = /^\s*([<>=!~]+)\s*(\S+)/.exec(clause) ?? []
  const [have, want] = [version.split('.'), wanted.replace(/\.\*$/, '').split('.')]
  const length = wanted.endsWith('*') ? want.length : Math.max(have.length, want.length)
  const parts = Array.from({ length }, (_, at) =>
    (have[at] ?? '0').localeCompare(want[at] ?? '0', 'en', { numeric: true }),
  )
  const order = parts.find(Boolean) ?? 0
  if (operator === '~=') return order >= 0 && !parts.slice(0, want.length - 1).some(Boolean)
  if (operator === '!=') return order !== 0
  return operator.includes(order === 0 ? '=' : order < 0 ? '<' : '>')
}

/** `undefined` where only pip can tell: for a URL, a path, extras, markers, or a version that is not plain numbers. */
export function isInstalled(requirement: string, installed: ReadonlyMap<string, string>): boolean | undefined {
  const [, name, clauses = ''] = /^([a-z\d][\w.-]*)\s*((?:[<>=!~]=?\s*[\d.*]+\s*,?\s*)*)$/i.exec(requirement) ?? []
  if (name === undefined || /\.(whl|zip|gz|tgz)$/.test(name)) return undefined
  const version = installed.get(canonical(name))
  if (version === undefined || clauses === '') return version !== undefined
  return /^[\d.]+$/.test(version) ? clauses.split(',').every((clause) => meets(version, clause)) : undefined
}
