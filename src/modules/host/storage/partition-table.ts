// A disk as `parted --machine` prints it.
import { MusterError } from '../../../core/errors.ts'
import { Float } from '../../../core/value.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { rowsOf } from '../shared/program-output.ts'

export interface Partition {
  readonly num: number
  readonly begin: string
  readonly end: string
  readonly size: string
  readonly fstype: string
  readonly name: string
  readonly flags: readonly string[]
}

export interface Disk {
  readonly dev: string
  readonly size: string
  readonly logicalBlock: number
  readonly physicalBlock: number
  /** `unknown` for none, and `loop` for a file system on the whole disk. */
  readonly table: string
  readonly model: string
  readonly partitions: readonly Partition[]
}

const fieldsOf = (row: string) =>
  row
    .replace(/;$/, '')
    .split(/(?<!\\):/)
    .map((field) => field.replace(/\\(.)/g, '$1'))

export function readDisk(printed: string, device: string): Disk {
  const [, first, ...rows] = rowsOf(printed).map(fieldsOf)
  if (!first) throw new MusterError(`parted cannot read ${device}`)
  const [dev = '', size = '', , logical, physical, table = '', model = ''] = first
  const partitions = rows.map(([num, begin = '', end = '', size = '', fstype = '', name = '', flags = '']) => {
    return { num: Number(num), begin, end, size, fstype, name, flags: flags.split(', ').filter(Boolean) }
  })
  return { dev, size, logicalBlock: Number(logical), physicalBlock: Number(physical), table, model, partitions }
}

const amountOf = (size: string) => new Float(Number.parseFloat(size))
const unitOf = (size: string) => size.replace(/^[\d.]+/, '').toLowerCase()

export const diskFields = ({ dev, size, logicalBlock, physicalBlock, table, model, partitions }: Disk) => ({
  disk: {
    dev,
    size: amountOf(size),
    unit: unitOf(size),
    table,
    model,
    logical_block: logicalBlock,
    physical_block: physicalBlock,
  },
  partitions: partitions.map((each) => ({
    ...each,
    begin: amountOf(each.begin),
    end: amountOf(each.end),
    size: amountOf(each.size),
    unit: unitOf(each.begin),
  })),
})

/** The byte that a place such as `10GiB`, `50%` or `-1MiB` names, on a disk that was printed in bytes. */
export function byteAt(place: string, usualUnit: string, disk: Disk, parameter: string): number {
  const [, amount, given] = /^(-?\d+(?:\.\d+)?) *(%|[a-z]*)$/i.exec(place.trim()) ?? []
  const unit = (given || usualUnit).toLowerCase()
  const total = Number.parseFloat(disk.size)
  const [, prefix, binary] = /^([kmgt])(?:(i)b|b?)$/.exec(unit) ?? []
  const scale = prefix
    ? (binary ? 1024 : 1000) ** ('kmgt'.indexOf(prefix) + 1)
    : { b: 1, s: disk.logicalBlock, '%': total / 100, compact: 1e6 }[unit]
  if (amount === undefined || scale === undefined) {
    throw new ParameterError(parameter, `${parameter} must be a place such as 10GiB, 50% or -1MiB, not "${place}"`)
  }
  return Number(amount) * scale + (amount.startsWith('-') ? total : 0)
}

/** parted takes no number for a new partition: it gives the first that is free. */
export function nextNumber(partitions: readonly Partition[], isLogical: boolean): number {
  let next = isLogical ? 5 : 1
  while (partitions.some(({ num }) => num === next)) next++
  return next
}
