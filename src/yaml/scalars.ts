import { Float, type Scalar } from '../core/value.ts'
import { timestampOf } from '../python/datetime.ts'
import { integer } from '../python/objects.ts'

const NULL = /^(?:~|null|Null|NULL|)$/
const TRUE = /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/
const FALSE = /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/
const INTEGER = /^[-+]?(?:0b_*[01][01_]*|0x_*[\da-fA-F][\da-fA-F_]*|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/
const DECIMAL = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/
const BASE_60_DECIMAL = /^[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*$/
const INFINITY = /^[-+]?\.(?:inf|Inf|INF)$/
const NOT_A_NUMBER = /^\.(?:nan|NaN|NAN)$/

/** What an unquoted scalar means in the YAML 1.1 that Ansible reads: `yes`, `0644` and `22:22` are not text. */
export function plainScalar(text: string): Scalar {
  if (NULL.test(text)) return null
  if (TRUE.test(text)) return true
  if (FALSE.test(text)) return false
  if (!/^[-+.\d]/.test(text)) return text
  if (INTEGER.test(text)) return integerOf(text)
  if (DECIMAL.test(text) || BASE_60_DECIMAL.test(text)) return decimalOf(text)
  if (INFINITY.test(text)) return new Float(text.startsWith('-') ? -Infinity : Infinity)
  if (NOT_A_NUMBER.test(text)) return new Float(Number.NaN)
  return timestampOf(text) ?? text
}

const unsigned = (text: string) => text.replace(/^[-+]|_/g, '')

function integerOf(text: string): number | bigint {
  const digits = unsigned(text).replace(/^0(?=\d)/, '0o')
  const size = digits.split(':').reduce((sum, part) => sum * 60n + BigInt(part), 0n)
  return integer(text.startsWith('-') ? -size : size)
}

function decimalOf(text: string): Float {
  const size = unsigned(text)
    .split(':')
    .reduce((sum, part) => sum * 60 + Number(part), 0)
  return new Float(text.startsWith('-') ? -size : size)
}

/** The scalar that a standard tag such as `!!int` makes of the text; `undefined` if it cannot. */
export function taggedScalar(tag: string, text: string): Scalar | undefined {
  const plain = plainScalar(tag === 'bool' ? text.toLowerCase() : text)
  switch (tag) {
    case 'str':
    case 'python/str':
    case 'python/unicode':
      return text
    case 'null':
      return null
    case 'bool':
      return typeof plain === 'boolean' ? plain : undefined
    case 'int':
      return typeof plain === 'number' || typeof plain === 'bigint' ? plain : undefined
    case 'float':
      if (plain instanceof Float) return plain
      return text.trim() === '' || Number.isNaN(Number(text)) ? undefined : new Float(Number(text))
    case 'timestamp':
      return timestampOf(text)
    case 'binary':
      return Buffer.from(text, 'base64').toString()
    default:
      return undefined
  }
}
