import type { Variables } from '../../core/value.ts'
import type { Selection } from './hosts.ts'
import type { GivenSettings } from './logins.ts'

/** What the flags and ansible.cfg say of the run. */
export interface RunFacts extends Selection {
  readonly extraVars?: Variables | undefined
  readonly settings?: GivenSettings | undefined
  readonly strategy?: string | undefined
  readonly gathering?: string | undefined
  /** `--check`, under which a task may be skipped before it needs its host. */
  readonly checkMode?: boolean | undefined
  /** The command only lists, or picks its hosts later. */
  readonly mayRunNothing?: boolean | undefined
}
