import { floatText } from './text.ts'

/** `numerator / denominator` to the nearest integer, a tie going to the even one. */
export function divideHalfEven(numerator: bigint, denominator: bigint): bigint {
  if (numerator < 0n) return -divideHalfEven(-numerator, denominator)
  const quotient = numerator / denominator
  const twiceRest = (numerator % denominator) * 2n
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient
}

/** `size * 10 ** places`, rounded from the float's exact value. `toFixed` would round ties up. */
function scaled(size: number, places: number): bigint {
  let [numerator, denominator] = [size, 1n]
  while (!Number.isInteger(numerator)) [numerator, denominator] = [numerator * 2, denominator * 2n]
  const power = 10n ** BigInt(Math.abs(places))
  return places < 0
    ? divideHalfEven(BigInt(numerator), denominator * power)
    : divideHalfEven(BigInt(numerator) * power, denominator)
}

export const isNegative = (value: number): boolean => value < 0 || Object.is(value, -0)

/** Python's `round(value, places)`. */
export function roundFloat(value: number, places: number): number {
  if (!Number.isFinite(value) || places > 400) return value
  const kept = Math.max(places, -400)
  return Number(`${isNegative(value) ? '-' : ''}${scaled(Math.abs(value), kept)}e${-kept}`)
}

function fixed(size: number, places: number): string {
  const digits = String(scaled(size, places)).padStart(places + 1, '0')
  return places > 0 ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits
}

function scientific(size: number, places: number): { mantissa: string; exponent: number } {
  let exponent = Number(size.toExponential(30).split('e')[1])
  if (String(scaled(size, places - exponent)).length > places + 1) exponent++
  const digits = String(scaled(size, places - exponent)).padEnd(places + 1, '0')
  return { mantissa: places > 0 ? `${digits[0]}.${digits.slice(1)}` : digits, exponent }
}

const exponentText = (exponent: number) => `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`

/** A float without its sign, in the style `e`, `f` or `g`, or none for that of `str.format`. */
export function floatDigits(size: number, style: string, precision: number | undefined, alternate = false): string {
  if (!Number.isFinite(size) || (style === '' && precision === undefined)) return floatText(size)
  const point = (digits: string) => (alternate && !digits.includes('.') ? `${digits}.` : digits)
  if (style === 'f') return point(fixed(size, precision ?? 6))
  const places = style === 'e' ? (precision ?? 6) : Math.max(precision ?? 6, 1) - 1
  const { mantissa, exponent } = scientific(size, places)
  if (style === 'e') return point(mantissa) + exponentText(exponent)
  const trim = (digits: string) => (alternate || !digits.includes('.') ? point(digits) : digits.replace(/\.?0*$/, ''))
  if (exponent < -4 || exponent > (style === '' ? places - 1 : places)) return trim(mantissa) + exponentText(exponent)
  const digits = trim(fixed(size, places - exponent))
  return style === '' && !digits.includes('.') ? `${digits}.0` : digits
}
