import { type Problem, problemOf } from '../../core/errors.ts'
import type { Raw } from '../../core/value.ts'
import { hasLookup, type Library } from '../../jinja/index.ts'
import { needsAnsible } from '../../modules/fallback/needs-ansible.ts'
import type { Registry } from '../../modules/registry.ts'
import type { Module } from '../../modules/sdk/module.ts'
import { spellings } from '../../modules/sdk/read-arguments.ts'
import type { Action, Loop, Task } from '../../playbook/model.ts'
import { layouts } from '../../yaml/positions.ts'
import { writtenText } from '../../yaml/variables.ts'
import { argumentProblems } from '../arguments.ts'
import { loopProblems } from '../keywords.ts'
import { missingModule } from '../missing-module.ts'
import { constantOf, known } from '../rehearsal/sources.ts'
import { templatesIn } from '../templates.ts'
import type { Lack } from './lack.ts'
import type { Whereabouts } from './whereabouts.ts'

const LACKING_PARAMETER = /^(?:unknown parameter "(.*)"|muster does not support the parameter (.*))/

export function loopLacks(loop: Loop | undefined, library: Library): Lack[] {
  if (loop?.lookup === undefined || hasLookup(loop.lookup, library)) return []
  const [problem] = loopProblems(library, loop, true, true)
  return problem ? [{ what: `the lookup ${loop.lookup}`, problem }] : []
}

/**
 * Roles pass every parameter, and a refused one takes a value that asks for nothing. So its template is worked out,
 * with the role's defaults. One that may be omitted is taken to be.
 */
function withRefusedValues(action: Action, { params }: Module, where: Whereabouts, library: Library): Action {
  const worked = (key: Raw, raw: Raw): Raw => {
    const templates = templatesIn(raw)
    if (templates.length === 0 || !params[spellings(params).get(writtenText(key)) ?? '']?.declaration.refusal)
      return raw
    const mayBeOmitted = templates.some(({ text }) => /\b(omit|default|d)\b/.test(text))
    const value = constantOf([raw], known(where.layers), library)
    if (Array.isArray(value)) return value[0] ?? null
    return mayBeOmitted ? null : 'what the run will give'
  }
  const args = new Map(Array.from(action.args, ([key, raw]) => [key, worked(key, raw)]))
  const layout = layouts.get(action.args)
  if (layout) layouts.set(args, layout)
  return { ...action, args }
}

export function taskLacks({ action }: Task, where: Whereabouts, registry: Registry, withAnsible: boolean): Lack[] {
  const { module: name, at } = action
  if (typeof name !== 'string') return []
  const module = registry.findModule(name)
  if (withAnsible && !module) return []
  if (!module) return [{ what: `the module ${name}`, problem: problemOf(missingModule(name, at, registry), 'warning') }]
  const { library } = registry
  const around = { library, moduleDefaults: new Set<string>() }
  const worked = withRefusedValues(action, module, where, library)
  if (withAnsible && needsAnsible(module, worked.args)) return []
  return argumentProblems(worked, module, around).flatMap((found) => {
    const [, unknown, refused] = LACKING_PARAMETER.exec(found.message) ?? []
    const problem: Problem = { ...found, severity: 'warning' }
    return (unknown ?? refused) ? [{ what: `the parameter ${unknown ?? refused} of ${module.name}`, problem }] : []
  })
}
