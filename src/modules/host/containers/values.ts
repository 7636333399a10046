// Parameters in the shapes that Docker's API takes, and how they compare with what it answers.
import { Float, type Plain, type Value } from '../../../core/value.ts'
import { toText } from '../../../python/text.ts'
import { dictionary, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

export type Texts = Readonly<Record<string, string>>

function spell(value: Value, name: string): string {
  if (value instanceof Map || Array.isArray(value)) throw new ParameterError(name, `${name} must hold only text`)
  return typeof value === 'boolean' ? String(value) : value === null ? '' : toText(value)
}

/** A driver's options, in which YAML's `yes` is `true`. */
export const options = () =>
  dictionary().map(
    (dict, name): Texts => Object.fromEntries([...dict].map(([key, value]) => [toText(key), spell(value, name)])),
  )

/** Text for a program to read. YAML has already lost the spelling of `yes` or `1.10`, so those are refused. */
export const exactTexts = () =>
  dictionary().map((dict, name): Texts => {
    const [unquoted] = [...dict].find(([, value]) => typeof value === 'boolean' || value instanceof Float) ?? []
    if (unquoted !== undefined) {
      const hint = 'Put it in quotes. After a template, add "| string".'
      throw new ParameterError(name, `the value of ${toText(unquoted)} in ${name} is not a string`, hint)
    }
    return Object.fromEntries([...dict].map(([key, value]) => [toText(key), spell(value, name)]))
  })

export const bytes = () =>
  text()
    .map((size, name) => {
      if (size === 'unlimited' || size === '-1') return -1
      const [, count, unit = ''] = /^(\d+(?:\.\d+)?) *([kmgtp]?)i?b?$/i.exec(size.trim()) ?? []
      if (count === undefined) throw new ParameterError(name, `${name} must be a size such as 512M, not "${size}"`)
      return Math.round(Number(count) * 1024 ** (unit ? 'kmgtp'.indexOf(unit.toLowerCase()) + 1 : 0))
    })
    .unsetIfEmpty()

const NANOSECONDS = { us: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 }

export const nanoseconds = () =>
  text()
    .map((duration, name) => {
      const parts = [...duration.matchAll(/(\d+)(us|ms|s|m|h)/gy)]
      if (parts.map(([part]) => part).join('') !== duration) {
        throw new ParameterError(name, `${name} must be a time such as 1m30s, not "${duration}"`)
      }
      return parts.reduce((sum, [, count, unit]) => sum + Number(count) * NANOSECONDS[unit as 's'], 0)
    })
    .unsetIfEmpty()

export const isRecord = (value: Plain): value is Readonly<Record<string, Plain>> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** The daemon leaves out what is empty, false or zero. */
export const isBlank = (value: Plain): boolean =>
  !value || (typeof value === 'object' && Object.values(value).every((each) => each === undefined))

/** Whether `found` has all that `wanted` gives. A dictionary may have more keys. */
export function covers(found: Plain, wanted: Plain): boolean {
  if (wanted === undefined) return true
  if (isRecord(wanted)) {
    return Object.entries(wanted).every(([key, each]) => covers(isRecord(found) ? found[key] : undefined, each))
  }
  if (!Array.isArray(wanted)) return found === wanted || (isBlank(found) && isBlank(wanted))
  const items: readonly Plain[] = Array.isArray(found) ? found : []
  return items.length === wanted.length && wanted.every((each, index) => covers(items[index], each))
}

/** For `--diff`. */
export const shown = (value: Plain): string => `${JSON.stringify(value ?? null, undefined, 2)}\n`
