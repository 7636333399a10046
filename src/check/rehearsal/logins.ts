import { localAccount } from '../../connection/local-account.ts'
import { isBecomeMethod, missingBecomeMethod } from '../../connection/shell/become.ts'
import { type MusterError, type Problem, problemOf } from '../../core/errors.ts'
import { asBoolean, authored, type Value } from '../../core/value.ts'
import { OMIT } from '../../jinja/index.ts'
import type { Module } from '../../modules/sdk/module.ts'
import {
  CONNECTION_VARIABLES,
  missingConnection,
  type Setting,
  transportOf,
} from '../../playbook/connection-settings.ts'
import type { Keywords } from '../../playbook/model.ts'
import type { StepContext } from '../walk.ts'
import { constantOf, type Definition, possibilitiesOf, type Source } from './sources.ts'
import { rawUse } from './task-uses.ts'
import { type Use, WHOLE } from './variable-reads.ts'

/** What the command line and ansible.cfg say. */
export type GivenSettings = Readonly<Partial<Record<Setting, string | boolean | undefined>>>

type Need = 'never' | 'perhaps' | 'surely'

const NEEDS = {
  shell: { connection: 'surely', shell: 'surely' },
  connection: { connection: 'surely', shell: 'never' },
  sometimes: { connection: 'perhaps', shell: 'perhaps' },
  nothing: { connection: 'never', shell: 'never' },
} as const

/** Whether a module opens its host's connection, and a shell on it. Ansible runs a module that muster lacks. */
const needsOf = (module: Module | undefined): { connection: Need; shell: Need } =>
  NEEDS[module ? (module.needsHost ?? 'nothing') : 'sometimes']

export interface Login {
  readonly around: StepContext
  /** Those of the host that is logged in to, which is the delegate where there is one. */
  readonly sources: readonly Source[]
  readonly given: GivenSettings
}

interface Choice extends Omit<Definition, 'value'> {
  /** `undefined` if only the run will know. */
  readonly value: Value | undefined
}

/** Each value that a setting may have, strongest first, and whether it is certain to have one of them or none. */
function choicesOf(setting: Setting, { around, sources, given }: Login): { choices: Choice[]; settled: boolean } {
  const choices: Choice[] = []
  let settled = true
  /** Says whether the search ends here. */
  function consider(definition: Definition, givesWayOn: readonly (Value | undefined)[]): boolean {
    const value = constantOf(definition.value, sources, around.library)
    if (givesWayOn.includes(value)) return false
    choices.push({ ...definition, value, sure: settled && definition.sure })
    settled &&= value !== undefined
    return true
  }
  for (const name of CONNECTION_VARIABLES[setting]) {
    const possible = possibilitiesOf(name, sources)
    const taken = possible.definitions.map((definition) => consider(definition, [OMIT, null]))
    settled &&= possible.settled
    if (!possible.mayBeUndefined && taken.every(Boolean)) return { choices, settled }
  }
  for (const { keywords, keywordPositions, at } of around.settings.toReversed()) {
    const value = keywords[setting as keyof Keywords]
    if (value !== undefined && consider({ value, at: keywordPositions?.get(setting) ?? at, sure: true }, [OMIT])) {
      return { choices, settled }
    }
  }
  const flag = given[setting]
  const value = typeof flag === 'string' ? authored(flag) : flag
  if (value !== undefined) consider({ value, at: undefined, origin: 'the command line or ansible.cfg', sure: true }, [])
  return { choices, settled }
}

/** A setting's text: null if it has none, and `undefined` if that is not certain. */
function certainly(setting: Setting, login: Login): Value | undefined {
  const { choices, settled } = choicesOf(setting, login)
  return settled ? (choices[0]?.value ?? null) : undefined
}

/** Whether the task has `become`. */
function asksToBecome(login: Login): Need {
  const { choices, settled } = choicesOf('become', login)
  const asking = choices.some(({ value }) => value === undefined || asBoolean(value))
  if (!asking) return 'never'
  return settled ? 'surely' : 'perhaps'
}

/** Nobody is switched to the user that they already are. */
function changesUser(login: Login): boolean {
  const [connection, wanted] = [certainly('connection', login), certainly('become_user', login)]
  if (connection === undefined || wanted === undefined) return false
  const user = transportOf(String(connection)) === 'local' ? localAccount().username : certainly('remote_user', login)
  return user !== undefined && String(user) !== String(wanted || 'root')
}

/** A connection or a way to become another user that muster lacks. `reader` names the task. */
export function loginProblems(module: Module | undefined, login: Login, runs: boolean, reader: string): Problem[] {
  const needs = needsOf(module)
  function lacking(setting: Setting, sure: boolean, refusal: (name: string) => MusterError | false): Problem[] {
    return choicesOf(setting, login).choices.flatMap(({ value, at, origin, sure: inForce }): Problem[] => {
      const error = typeof value === 'string' && value !== '' && refusal(value)
      if (!error) return []
      const certain = runs && sure && inForce
      const from = origin ? `, which comes from ${origin}` : ''
      const hint = `${reader} ${certain ? 'needs' : 'may need'} it${from}.\n${error.hint}`
      return [{ ...problemOf(error, certain ? 'error' : 'warning'), at, hint }]
    })
  }
  if (needs.connection === 'never') return []
  const problems = lacking(
    'connection',
    needs.connection === 'surely',
    (name) => !transportOf(name) && missingConnection(name),
  )
  const becomes = needs.shell === 'never' ? 'never' : asksToBecome(login)
  if (becomes === 'never') return problems
  const switches = needs.shell === 'surely' && becomes === 'surely' && changesUser(login)
  return [
    ...problems,
    ...lacking('become_method', switches, (name) => !isBecomeMethod(name) && missingBecomeMethod(name)),
  ]
}

/** What logging in evaluates, such as a password that comes from a lookup. */
export function loginUses(module: Module | undefined, login: Login, runs: boolean): Use[] {
  const { connection } = needsOf(module)
  if (connection === 'never') return []
  const becomes = asksToBecome(login)
  return (Object.keys(CONNECTION_VARIABLES) as Setting[]).flatMap((setting) => {
    const need = setting.startsWith('become_') ? becomes : 'surely'
    if (need === 'never') return []
    const uses: Use[] = []
    let sure = runs && connection === 'surely' && need === 'surely'
    for (const variable of CONNECTION_VARIABLES[setting]) {
      uses.push({ what: { variable }, demand: WHOLE, sure })
      const { definitions, settled, mayBeUndefined } = possibilitiesOf(variable, login.sources)
      if (!mayBeUndefined) return uses
      sure &&= settled && definitions.length === 0
    }
    return [...uses, ...rawUse(login.around.keywords[setting as keyof Keywords], sure)]
  })
}

/** The `environment` of a task, and of all that is around it, is worked out for its first command. */
export function environmentUses(module: Module | undefined, { settings }: StepContext, runs: boolean): Use[] {
  const { shell } = needsOf(module)
  // While facts are gathered, an undefined variable in the environment is passed over.
  const sure = runs && shell === 'surely' && module?.effect !== 'gathers-facts'
  return shell === 'never' ? [] : settings.flatMap(({ environment }) => environment.flatMap((raw) => rawUse(raw, sure)))
}
