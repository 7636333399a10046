/** A line of authorized_keys, or with host names for its options, of known_hosts. */
export interface KeyLine {
  readonly options: string
  readonly type: string
  readonly blob: string
  readonly comment: string
}

const TYPE = /(?:sk-)?(?:ssh|ecdsa|rsa)-[\w@.-]+/.source
const KEY_LINE = new RegExp(`^(?:((?:[^\\s"#]|"(?:[^"\\\\]|\\\\.)*")+)\\s+)??(${TYPE})\\s+([\\w+/=]+)(?:\\s+(.*))?$`)

export function parseKeyLine(line: string): KeyLine | undefined {
  const [, options = '', type, blob = '', comment = ''] = KEY_LINE.exec(line.trim()) ?? []
  return type === undefined ? undefined : { options, type, blob, comment }
}

export const spellKeyLine = ({ options, type, blob, comment }: KeyLine): string =>
  `${[options, type, blob, comment].filter(Boolean).join(' ')}\n`

/** The order of options does not matter. */
export function sameKeyLine(one: KeyLine, other: KeyLine): boolean {
  const sorted = ({ options }: KeyLine) => String(options.match(/(?:[^,"]|"(?:[^"\\]|\\.)*")+/g)?.sort())
  return one.blob === other.blob && one.comment === other.comment && sorted(one) === sorted(other)
}
