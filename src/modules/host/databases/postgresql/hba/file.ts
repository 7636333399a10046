import { MusterError } from '../../../../../core/errors.ts'
import { compareText } from '../../../../../python/text.ts'
import { maskPiece } from '../../../../../secrets/secrets.ts'
import { isAddress, parseSource, type Source } from './addresses.ts'

export const CONNECTION_TYPES = ['local', 'host', 'hostnossl', 'hostssl', 'hostgssenc', 'hostnogssenc'] as const

export interface Rule {
  readonly type: string
  readonly db: string
  readonly usr: string
  /** A local rule has none. */
  readonly source: Source | undefined
  readonly method: string
  readonly options: readonly string[]
}

/** A line of pg_hba.conf, with any that continue it. */
export interface Line {
  readonly text: string
  readonly rule?: Rule
}

export const FIELD = /(?:"[^"]*"|,[ \t]+(?=[^\s#])|[^\s"#])+/g
const BEFORE_COMMENT = /^(?:"[^"]*"|[^"#])*/

/** Masks the passwords among a method's options, wherever they are shown later. */
export function maskOptions(text: string): void {
  for (const [, quoted, bare] of text.matchAll(/(?:ldapbindpasswd|radiussecrets?)=(?:"(.*?)"(?!\S)|(\S+))/g)) {
    maskPiece(quoted ?? bare ?? '', { kind: 'credential' })
  }
}

function parseRule(text: string): Rule | undefined {
  const [code = ''] = BEFORE_COMMENT.exec(text.replace(/\\\r?\n/g, '')) ?? []
  const [type, db, usr, ...rest] = code.match(FIELD) ?? []
  if (type === undefined || /^(include|@)/.test(type)) return undefined
  if (!CONNECTION_TYPES.some((each) => each === type)) throw new MusterError(`${type} is not a type of connection`)
  const place = rest.splice(0, type === 'local' ? 0 : isAddress(rest[0] ?? '') ? 2 : 1)
  const [method, ...options] = rest
  if (db === undefined || usr === undefined || method === undefined) throw new MusterError('the rule is incomplete')
  const source = place[0] === undefined ? undefined : parseSource(place[0], place[1], false)
  return { type, db, usr, source, method, options: options.toSorted() }
}

export function parseFile(content: string, path: string): Line[] {
  let number = 1
  return (content === '' ? [] : content.replace(/\r?\n$/, '').split(/(?<!\\\r?)\r?\n/)).map((text) => {
    const place = `${path}:${number}`
    number += text.split('\n').length
    try {
      const rule = parseRule(text)
      return rule ? { text, rule } : { text }
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      const hint = 'Correct that line, or replace all rules with overwrite: true. The file was left as it is.'
      throw new MusterError(`${place}: ${error.message}`, { hint })
    }
  })
}

/** Of rules with the same key, only the first can ever apply. */
export const keyOf = ({ type, db, usr, source }: Rule): string => [type, db, usr, source?.text].join('\n')

export const isSame = (one: Rule | undefined, other: Rule | undefined): boolean =>
  !!one &&
  !!other &&
  keyOf(one) === keyOf(other) &&
  one.method === other.method &&
  `${one.options}` === `${other.options}`

const NARROW_DATABASES = new Map(Object.entries({ replication: -1, samerole: 0, samegroup: 0 }))

const breadthOf = (names: string) => (names === 'all' ? Number.MAX_SAFE_INTEGER : names.split(',').length)

function compareRules(one: Rule, other: Rule): number {
  const by = (rank: (rule: Rule) => number) => rank(one) - rank(other)
  const byText = (text: (rule: Rule) => string) => compareText(text(one), text(other))
  return (
    by(({ source }) => -(source?.narrowness ?? 1000)) ||
    by(({ db }) => NARROW_DATABASES.get(db) ?? breadthOf(db)) ||
    by(({ usr }) => breadthOf(usr)) ||
    byText(({ source, type, db, usr }) => [source?.order, type, db, usr].join('\n'))
  )
}

/** Comments, then the rules from the most particular to the most general, then the includes. */
export function sorted(lines: readonly Line[]): Line[] {
  const others = lines.filter(({ text, rule }) => !rule && text.trim() !== '')
  const isComment = ({ text }: Line) => text.trim().startsWith('#')
  const rules = lines.flatMap(({ text, rule }) => (rule ? [{ text, rule }] : []))
  return [
    ...others.filter(isComment),
    ...rules.sort((one, other) => compareRules(one.rule, other.rule)),
    ...others.filter((line) => !isComment(line)),
  ]
}
