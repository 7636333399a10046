import { hostWith } from './debs.ts'

export const host = hostWith('make_*')
