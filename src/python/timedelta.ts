import { Float, type Value } from '../core/value.ts'
import { PyObject } from './objects.ts'
import { padded } from './strftime.ts'

export const DAY_MICROSECONDS = 86_400_000_000n

export class TimeDelta extends PyObject {
  readonly typeName = 'timedelta'
  readonly microseconds: bigint

  constructor(microseconds: bigint) {
    super()
    this.microseconds = microseconds
  }

  /** Only the days can be negative. */
  #parts() {
    const rest = ((this.microseconds % DAY_MICROSECONDS) + DAY_MICROSECONDS) % DAY_MICROSECONDS
    const days = Number((this.microseconds - rest) / DAY_MICROSECONDS)
    return { days, seconds: Number(rest / 1_000_000n), microseconds: Number(rest % 1_000_000n) }
  }

  totalSeconds(): Float {
    return new Float(Number(this.microseconds) / 1e6)
  }

  override attribute(name: string): Value | undefined {
    return name === 'days' || name === 'seconds' || name === 'microseconds' ? this.#parts()[name] : undefined
  }

  override compare(other: Value): number | undefined {
    return other instanceof TimeDelta ? Number(this.microseconds - other.microseconds) : undefined
  }

  override truthy(): boolean {
    return this.microseconds !== 0n
  }

  override repr(): string {
    const parts = Object.entries(this.#parts()).filter(([, amount]) => amount !== 0)
    return `datetime.timedelta(${parts.map((part) => part.join('=')).join(', ') || 0})`
  }

  toString(): string {
    const { days, seconds, microseconds } = this.#parts()
    const clock = `${Math.floor(seconds / 3600)}:${padded(Math.floor(seconds / 60) % 60)}:${padded(seconds % 60)}`
    const wholeDays = days === 0 ? '' : `${days} ${Math.abs(days) === 1 ? 'day' : 'days'}, `
    return wholeDays + clock + (microseconds ? `.${padded(microseconds, 6)}` : '')
  }
}
