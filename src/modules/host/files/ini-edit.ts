export interface IniOptions {
  readonly exclusive: boolean
  readonly allow_no_value: boolean
  readonly no_extra_spaces: boolean
  readonly ignore_spaces: boolean
  readonly modify_inactive_option: boolean
}

/** An option and the values that it is to have. With none, it stands alone on its line. */
export interface Setting {
  readonly option: string
  readonly values: readonly string[]
}

interface Assignment {
  readonly active: boolean
  /** `undefined` where there is no `=`. */
  readonly value: string | undefined
}

function assignmentIn(line: string, option: string): Assignment | undefined {
  const [lead = '', comment] = /^[ \t]*([#;][ \t]*)?/.exec(line) ?? []
  // An option's own name may start as a comment does.
  const start = [lead.length, line.search(/[^ \t]/)].find((index) => line.startsWith(option, index))
  const match = start === undefined ? null : /^[ \t]*(?:=[ \t]*([^\n]*)|\n?$)/.exec(line.slice(start + option.length))
  return match ? { active: !comment || start !== lead.length, value: match[1] } : undefined
}

export function linesFor({ option, values }: Setting, { no_extra_spaces }: IniOptions): string[] {
  return values.length > 0
    ? values.map((value) => `${option}${no_extra_spaces ? '=' : ' = '}${value}\n`)
    : [`${option}\n`]
}

/** Whether a section's lines give the option all of these values, or any value if none is named. */
export function hasSetting(body: readonly string[], { option, values }: Setting): boolean {
  const present = body.flatMap((line) => assignmentIn(line, option) ?? [])
  return present.some(({ value = '' }) => values.length === 0 || values.includes(value))
}

export function withoutSetting(body: readonly string[], { option, values }: Setting, { exclusive }: IniOptions) {
  return body.filter((line) => {
    const found = assignmentIn(line, option)
    return !(found?.active && (exclusive || values.includes(found.value ?? '')))
  })
}

/** A section's lines with the setting in them, and whether a line had to be added. */
export function withSetting(body: readonly string[], setting: Setting, options: IniOptions) {
  const { option, values } = setting
  const lineOf = (value: string | undefined) =>
    linesFor({ option, values: value === undefined ? [] : [value] }, options).join('')
  const missing = new Set<string | undefined>(values.length > 0 ? values : [undefined])
  const lines: (string | undefined)[] = [...body]

  // First the lines that already have a wanted value keep their places; then the others are reused or dropped.
  const others: number[] = []
  for (const [index, line] of body.entries()) {
    const found = assignmentIn(line, option)
    if (!found || !(found.active || options.modify_inactive_option)) continue
    const value = values.length > 0 ? (found.value ?? '') : undefined
    if (!missing.delete(value)) others.push(index)
    else if (!(options.ignore_spaces && found.active && found.value === value)) lines[index] = lineOf(value)
  }
  const toAdd = [...missing].map(lineOf)
  if (options.exclusive && !options.allow_no_value) for (const index of others) lines[index] = toAdd.shift()

  const kept = lines.filter((line) => line !== undefined)
  const end = kept.findLastIndex((line) => !/^[ \t]*([#;].*)?\r?\n?$/.test(line)) + 1
  return { body: kept.toSpliced(end, 0, ...toAdd), added: toAdd.length > 0 }
}
