import { MusterError } from '../core/errors.ts'
import { splitLines } from './text.ts'

export type IniSection = Map<string, string | null>

interface IniOptions {
  readonly caseSensitive?: boolean
  readonly allowNoValue?: boolean
  /** A section or key may come again, and the later one wins. */
  readonly allowRepeats?: boolean
}

/** Sections as Python's `configparser` reads them, each with the keys of `[DEFAULT]` filled in. */
export function parseIni(text: string, options: IniOptions = {}): Map<string, IniSection> {
  const { caseSensitive, allowNoValue, allowRepeats } = options
  const sections = new Map<string, IniSection>()
  let section: IniSection | undefined
  let last: { key: string; indent: number; blanks: number } | undefined
  for (const [index, written] of splitLines(text.replace(/^\ufeff/, '')).entries()) {
    const [line, indent] = [written.trim(), written.search(/\S/)]
    const mistake = (what: string) => new MusterError(`line ${index + 1} of the INI text ${what}`)
    if (line === '' && last) last.blanks++
    if (/^([#;]|$)/.test(line)) continue
    if (section && last && indent > last.indent) {
      section.set(last.key, `${section.get(last.key) ?? ''}${'\n'.repeat(last.blanks + 1)}${line}`)
      last.blanks = 0
      continue
    }
    const header = /^\[(.+)\]/.exec(line)?.[1]
    if (header !== undefined) {
      if (sections.has(header) && !allowRepeats) throw mistake(`repeats the section [${header}]`)
      section = new Map()
      sections.set(header, section)
      last = undefined
      continue
    }
    const [name = '', value] = line.split(/[=:](.*)/).map((part) => part.trim())
    const key = caseSensitive ? name : name.toLowerCase()
    if (!section) throw mistake('comes before any [section]')
    if (value === undefined && !allowNoValue) throw mistake('is not KEY=VALUE')
    if (section.has(key) && !allowRepeats) throw mistake(`repeats the key "${key}"`)
    section.set(key, value ?? null)
    last = { key, indent, blanks: 0 }
  }
  const defaults = sections.get('DEFAULT') ?? []
  return new Map(Array.from(sections, ([name, own]) => [name, new Map([...defaults, ...own])]))
}

/** Fills in `%(key)s` from the same section. */
export function interpolate(value: string, section: IniSection, depth = 0): string {
  return value.replace(/%(?:%|\(([^)]+)\)s)?/g, (whole, key?: string) => {
    if (whole === '%%') return '%'
    const other = key === undefined ? undefined : (section.get(key) ?? section.get(key.toLowerCase()))
    if (typeof other === 'string' && depth < 10) return interpolate(other, section, depth + 1)
    throw new MusterError(`"${whole}" in an INI value cannot be filled in`, {
      hint: 'Write %% for a percent sign, or set interpolation=false.',
    })
  })
}
