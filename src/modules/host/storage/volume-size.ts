import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

export interface Size {
  /** With a sign, it is added to or taken from the present size. */
  readonly sign: string
  /** As LVM takes it, without the sign. */
  readonly flag: '--size' | '--extents'
  readonly spelt: string
  /** Bytes, or with `of` a percentage. */
  readonly amount: number
  readonly of: 'VG' | 'PVS' | 'FREE' | 'ORIGIN' | undefined
}

const SIZE = /^([+-]?)(\d+(?:\.\d+)?)(?:%(VG|PVS|FREE|ORIGIN)|([bs])|([kmgtpe]?)(?:i?b)?)$/i

export const volumeSize = () =>
  text().map((given, name): Size | undefined => {
    if (given === '') return undefined
    const [, sign = '', count, of, small, prefix] = SIZE.exec(given.trim()) ?? []
    if (count === undefined || (of && (Number(count) > 100 || count.includes('.')))) {
      throw new ParameterError(name, `${name} must be a size such as 512, 10g, +1g or 80%VG, not "${given}"`)
    }
    if (of) {
      const whole = of.toUpperCase() as Size['of']
      return { sign, flag: '--extents', spelt: `${count}%${whole}`, amount: Number(count), of: whole }
    }
    const unit = (small || prefix || 'm').toLowerCase()
    const scale = unit === 's' ? 512 : 1024 ** 'bkmgtpe'.indexOf(unit)
    return { sign, flag: '--size', spelt: count + unit, amount: Number(count) * scale, of: undefined }
  })

export interface Room {
  readonly total: number
  readonly free: number
  readonly extent: number
  readonly origin: number
}

/** The size that a volume of `present` bytes is to have, in whole extents as LVM rounds it. */
export function targetBytes(
  { sign, amount, of }: Size,
  present: number,
  { total, free, extent, origin }: Room,
): number {
  const extents = of
    ? Math.floor((({ VG: total, PVS: total, FREE: free, ORIGIN: origin }[of] / extent) * amount) / 100)
    : Math.ceil(amount / extent)
  if (sign) return present + extents * extent * (sign === '+' ? 1 : -1)
  // A share of what is free shrinks as the volume takes it, so on a second run it would cut the volume down.
  return of === 'FREE' ? Math.max(present, extents * extent) : extents * extent
}
