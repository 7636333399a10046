import { MusterError } from '../../core/errors.ts'

/** How many instances change at a time, given how many are to change. */
export type BatchSize = (total: number) => number

export function readBatchSize(text: string, name: string): BatchSize {
  const [, digits, percent] = /^(\d+)(%?)$/.exec(text.trim()) ?? []
  const amount = Number(digits)
  if (!(amount >= 1) || (percent && amount > 100)) {
    throw new MusterError(`${name} takes a count from 1, or a percentage from 1% to 100%, not "${text}"`, {
      hint: 'For example: 2 or 25%.',
    })
  }
  return (total) => (percent ? Math.max(1, Math.floor((total * amount) / 100)) : amount)
}
