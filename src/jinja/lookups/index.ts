import { COMMAND_LOOKUPS } from './commands.ts'
import { FILE_LOOKUPS } from './files.ts'
import { LIST_LOOKUPS } from './lists.ts'
import type { Lookups } from './lookup.ts'
import { PASSWORD_LOOKUPS } from './password.ts'
import { TABLE_LOOKUPS } from './tables.ts'
import { URL_LOOKUPS } from './url.ts'
import { VARIABLE_LOOKUPS } from './variables.ts'

export const allLookups = (): Lookups => ({
  ...LIST_LOOKUPS,
  ...VARIABLE_LOOKUPS,
  ...FILE_LOOKUPS,
  ...TABLE_LOOKUPS,
  ...COMMAND_LOOKUPS,
  ...URL_LOOKUPS,
  ...PASSWORD_LOOKUPS,
})
