import { heedNowAndThen } from '../computing/heed.ts'
import { MusterError } from '../core/errors.ts'
import { type Dict, Float, Opaque, type Scalar, type Value } from '../core/value.ts'
import { DateTime } from './datetime.ts'
import { sortedBy } from './order.ts'
import { floatText } from './text.ts'
import { Page, readsAsText, type ScalarStyle, styleFor, writeFolded, writeLiteral } from './yaml-scalars.ts'

export interface YamlStyle {
  readonly indent: number
  readonly width: number
  readonly sortKeys: boolean
  /** Which lists and dictionaries are written in brackets. */
  readonly flow: 'always' | 'never' | 'innermost'
  readonly scalarStyle: ScalarStyle
  readonly explicitStart: boolean
  readonly explicitEnd: boolean
}

const isContainer = (value: Value): value is Value[] | Dict => Array.isArray(value) || value instanceof Map

function scalarText(value: Scalar): string {
  if (value instanceof Float) {
    return floatText(value.value)
      .replace(/inf|nan/, '.$&')
      .replace(/^(-?\d+)e/, '$1.0e')
  }
  return value instanceof Opaque && !(value instanceof DateTime) ? value.toJSON() : String(value)
}

function entriesOf(dict: Dict, sortKeys: boolean): [Value, Value][] {
  const entries = [...dict]
  try {
    return sortKeys ? sortedBy(entries, ([key]) => key) : entries
  } catch (error) {
    // Keys of mixed types stay as they are.
    if (error instanceof MusterError) return entries
    throw error
  }
}

const needsQuestionMark = (key: Value) =>
  isContainer(key) || (typeof key === 'string' && (key.includes('\n') || Buffer.byteLength(key) > 128))

/** The text that PyYAML writes, to the byte, so that files made by Ansible do not show as changed. */
export function dumpYaml(root: Value, style: YamlStyle): string {
  const step = style.indent > 1 && style.indent < 10 ? style.indent : 2
  const page = new Page(style.width < 0 ? Number.POSITIVE_INFINITY : style.width > step * 2 ? style.width : 80)

  function inBrackets(value: Value[] | Dict): boolean {
    const members = value instanceof Map ? [...value].flat() : value
    if (members.length === 0 || style.flow === 'always') return true
    return style.flow === 'innermost' && style.scalarStyle === '' && !members.some(isContainer)
  }

  const isBlock = (value: Value) => isContainer(value) && !inBrackets(value)

  function scalar(value: Scalar, indent: number, inFlow: boolean, isKey: boolean): void {
    heedNowAndThen()
    const text = scalarText(value)
    const place = { indent, inFlow, isKey }
    const isText = typeof value === 'string' || (value instanceof Opaque && !(value instanceof DateTime))
    const chosen = styleFor(text, style.scalarStyle || (isText && !readsAsText(text) ? "'" : ''), place)
    if (chosen !== '' && !isText) page.put('! ')
    if (chosen === '|') writeLiteral(page, text, indent, step)
    else writeFolded(page, text, chosen, place)
  }

  /** `indent` is that of the node's own further lines. */
  function flow(value: Value, indent: number, inFlow: boolean, isKey = false): void {
    if (isContainer(value)) bracketed(value, indent)
    else scalar(value, indent, inFlow, isKey)
  }

  function gap(indent: number, usual: string): void {
    if (page.column > page.width) page.newLine(indent)
    else page.put(usual)
  }

  function bracketed(value: Value[] | Dict, indent: number): void {
    heedNowAndThen()
    const members: [Value | undefined, Value][] =
      value instanceof Map ? entriesOf(value, style.sortKeys) : value.map((item) => [undefined, item])
    page.put(value instanceof Map ? '{' : '[')
    for (const [index, [key, item]] of members.entries()) {
      if (index > 0) page.put(',')
      gap(indent, index > 0 ? ' ' : '')
      if (key !== undefined) {
        if (needsQuestionMark(key)) page.put('? ')
        flow(key, indent + step, true, !needsQuestionMark(key))
        if (needsQuestionMark(key)) gap(indent, ' ')
        page.put(': ')
      }
      flow(item, indent + step, true)
    }
    page.put(value instanceof Map ? '}' : ']')
  }

  /** After `-`, `?` or a lone `:`, a nested block starts on the same line. */
  function marked(mark: string, value: Value, indent: number): void {
    page.put(mark.padEnd(isBlock(value) ? step : 2))
    if (isBlock(value)) block(value, indent + step)
    else flow(value, indent + step, false)
  }

  function entry(key: Value, value: Value, indent: number): void {
    if (needsQuestionMark(key)) {
      marked('?', key, indent)
      page.newLine(indent)
    } else flow(key, indent + step, false, true)
    if (needsQuestionMark(key) || !isBlock(value)) marked(':', value, indent)
    else {
      const inner = value instanceof Map ? indent + step : indent
      page.put(':')
      page.newLine(inner)
      block(value, inner)
    }
  }

  function block(value: Value, indent: number): void {
    const members: [Value | undefined, Value][] =
      value instanceof Map
        ? entriesOf(value, style.sortKeys)
        : Array.isArray(value)
          ? value.map((item) => [undefined, item])
          : []
    for (const [index, [key, item]] of members.entries()) {
      if (index > 0) page.newLine(indent)
      if (key === undefined) marked('-', item, indent)
      else entry(key, item, indent)
    }
  }

  if (style.explicitStart) page.put(isBlock(root) ? '---\n' : '--- ')
  if (isBlock(root)) block(root, 0)
  else flow(root, step, false)
  return `${page.text}\n${style.explicitEnd ? '...\n' : ''}`
}
