import { randomBytes } from 'node:crypto'

/** An id in capitals and digits, as IAM and Route 53 make them. */
export const newCapitalId = (prefix: string) => (prefix + randomBytes(10).toString('hex').toUpperCase()).slice(0, 21)
