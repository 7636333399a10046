import { isAbsolute, relative } from 'node:path'
import { MusterError, type Problem, problemOf } from '../../core/errors.ts'
import { OMIT } from '../../jinja/index.ts'
import type { Include, Task } from '../../playbook/model.ts'
import { isVaultFile } from '../../vault/vault.ts'
import { writtenText } from '../../yaml/variables.ts'
import { moduleOfStep } from '../step-module.ts'
import { softened } from '../templates.ts'
import type { StepContext, WalkOptions } from '../walk.ts'
import { loopVariables } from './effects.ts'
import type { ExpectedHosts, Host } from './hosts.ts'
import { environmentUses, loginProblems, loginUses } from './logins.ts'
import type { Precedence } from './precedence.ts'
import type { RunFacts } from './run-facts.ts'
import { constantOf, mayBeOn } from './sources.ts'
import { type Certainty, includeUses, loopUses, taskUses } from './task-uses.ts'
import { readProblems } from './variable-reads.ts'

export interface Knowledge {
  readonly options: RunFacts & WalkOptions
  readonly hosts: ExpectedHosts
  readonly precedence: Precedence
}

/** What will go wrong when a step meets these hosts. */
export function stepProblems(
  step: Task | Include,
  around: StepContext,
  hosts: readonly Host[],
  sure: Certainty,
  knowledge: Knowledge,
): Problem[] {
  const { options, precedence } = knowledge
  const module = moduleOfStep(step, options.registry)
  const { library } = around
  const reader = describe(step)
  const ofItem = { ...sure, asked: sure.asked && (!step.loop || sure.runs) }
  const uses =
    step.kind === 'task' ? taskUses(step, module, around, options.loader.files, ofItem) : includeUses(step, ofItem)
  // In check mode, a module may skip its work before it needs the host.
  const logsIn = sure.runs && !options.checkMode && !mayBeOn(around.keywords.check_mode)

  function problemsOn(host: string): Problem[] {
    const outsideLoop = precedence.sourcesOf(host, around)
    const sources = [...loopVariables(step), ...outsideLoop]
    const inLoop = readProblems(loopUses(step.loop, sure.reached), outsideLoop, reader, library)
    const read = [...inLoop, ...readProblems(uses, sources, reader, library)]
    if (step.kind === 'include') return read
    const delegate = constantOf(around.keywords.delegate_to ?? null, sources, library)
    const named = delegate === null || delegate === OMIT ? host : typeof delegate === 'string' ? delegate : undefined
    const target = named ?? knowledge.hosts.stranger()
    const onTarget = target === host ? sources : [...loopVariables(step), ...precedence.sourcesOf(target, around)]
    const login = { around, sources: onTarget, given: options.settings ?? {} }
    const ofLogin = loginUses(module, login, logsIn)
    return [
      ...read,
      ...readProblems(environmentUses(module, around, logsIn), sources, reader, library),
      ...readProblems(ofLogin, onTarget, reader, library),
      ...loginProblems(module, login, logsIn, reader),
      ...(ofLogin.some((use) => use.sure) ? unreadableFiles(target, around, knowledge) : []),
    ]
  }

  const byHost = hosts.map(({ name, sure }) => softened(problemsOn(name), !sure))
  // Which host is the first is not known, so such a task is sure to fail only if it would on each.
  const once = mayBeOn(around.keywords.run_once) || module?.oncePerBatch === true
  const spared = once && byHost.some((problems) => problems.every(({ severity }) => severity !== 'error'))
  return softened(byHost.flat(), spared)
}

/** Logging in reads all of a host's `group_vars` and `host_vars`. Only `muster check` can do without a vault's password. */
function unreadableFiles(host: string, { play }: StepContext, { hosts, options }: Knowledge): Problem[] {
  const error = hosts.layersOf(host, play.folder)
  if (!(error instanceof MusterError) || !error.at) return []
  return options.mode === 'check' && isVaultFile(error.at.file) ? [] : [problemOf(error)]
}

function describe(step: Task | Include): string {
  const { file, line } = step.at
  const shortened = relative('.', file)
  const place = `${isAbsolute(file) && !shortened.startsWith('..') ? shortened : file}:${line}`
  if (step.name !== undefined) return `The task "${writtenText(step.name)}" (${place})`
  return `The ${step.kind === 'task' ? writtenText(step.action.module) : `include_${step.what}`} task at ${place}`
}
