import type { Routines } from '../runtime/routine.ts'
import { COMBINATION_FILTERS } from './combinations.ts'
import { COMMUNITY_FILTERS } from './community.ts'
import { DATE_FILTERS } from './dates.ts'
import { DICT_FILTERS } from './dicts.ts'
import { ENCODING_FILTERS } from './encodings.ts'
import { GENERAL_FILTERS } from './general.ts'
import { INSTANCE_FILTERS } from './instances.ts'
import { NETWORK_FILTERS } from './network.ts'
import { NUMBER_FILTERS } from './numbers.ts'
import { PATH_FILTERS } from './paths.ts'
import { REGEX_FILTERS } from './regex.ts'
import { SEQUENCE_FILTERS } from './sequences.ts'
import { SERIALIZATION_FILTERS } from './serialization.ts'
import { TEXT_FILTERS } from './text.ts'
import { VAULT_FILTERS } from './vault.ts'
import { WEB_FILTERS } from './web.ts'

export const allFilters = (): Routines => ({
  ...GENERAL_FILTERS,
  ...NUMBER_FILTERS,
  ...TEXT_FILTERS,
  ...REGEX_FILTERS,
  ...SEQUENCE_FILTERS,
  ...COMBINATION_FILTERS,
  ...DICT_FILTERS,
  ...SERIALIZATION_FILTERS,
  ...ENCODING_FILTERS,
  ...VAULT_FILTERS,
  ...WEB_FILTERS,
  ...PATH_FILTERS,
  ...DATE_FILTERS,
  ...COMMUNITY_FILTERS,
  ...NETWORK_FILTERS,
  ...INSTANCE_FILTERS,
})
