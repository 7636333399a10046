import { createHash } from 'node:crypto'

/** Tags, client tokens and the names of state files are made from it, so it can never change. */
export const shortHash = (text: string, length: number): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length)
