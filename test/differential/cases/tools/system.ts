import { hostWith } from './debs.ts'

export const host = hostWith('locales_* libc-l10n_*')
