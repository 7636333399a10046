import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { PyObject } from '../../python/objects.ts'
import { checkLimit } from '../limits.ts'

export class Range extends PyObject {
  readonly typeName = 'range'
  readonly start: number
  readonly stop: number
  readonly step: number
  readonly length: number

  constructor(start: number, stop: number, step = 1) {
    super()
    if (step === 0) throw new MusterError('a step cannot be 0')
    this.start = start
    this.stop = stop
    this.step = step
    this.length = Math.max(0, Math.ceil((stop - start) / step))
  }

  at(index: number): number | undefined {
    const place = index < 0 ? index + this.length : index
    return place >= 0 && place < this.length ? this.start + place * this.step : undefined
  }

  override items(): number[] {
    checkLimit('items in a generated list', this.length)
    return Array.from({ length: this.length }, (_, index) => this.start + index * this.step)
  }

  override truthy(): boolean {
    return this.length > 0
  }

  override equals(other: Value): boolean {
    return other instanceof Range && other.length === this.length && [0, 1].every((at) => other.at(at) === this.at(at))
  }

  override attribute(name: string): Value | undefined {
    return name === 'start' || name === 'stop' || name === 'step' ? this[name] : undefined
  }

  override toJSON(): string {
    throw new MusterError('a range cannot be written as JSON or YAML', { hint: 'Add "| list".' })
  }

  toString(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1 ? '' : `, ${this.step}`})`
  }
}
