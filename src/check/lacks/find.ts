import type { Expression, Template } from '../../core/value.ts'
import { expressionKind } from '../../modules/sdk/module.ts'
import type { Playbook, Task } from '../../playbook/model.ts'
import { valuePosition } from '../../yaml/positions.ts'
import { templateInFile } from '../named-files.ts'
import { moduleOfStep } from '../step-module.ts'
import { unlessRefused } from '../unless-refused.ts'
import { type Guessing, guessedFiles } from './guessed-files.ts'
import { loopLacks, taskLacks } from './in-tasks.ts'
import { findingsIn, type TemplateFindings } from './in-templates.ts'
import type { Lack } from './lack.ts'
import { type ReachOptions, reachOf } from './reach.ts'
import type { Whereabouts } from './whereabouts.ts'

export interface Lacks {
  readonly needed: Lack[]
  /** Those in other systems' tasks. */
  readonly foreign: Lack[]
}

/** What muster lacks, anywhere that the plays may come to. */
export function findLacks(playbooks: readonly Playbook[], options: ReachOptions & { withAnsible: boolean }): Lacks {
  const { registry, loader, withAnsible } = options
  // All roles are loaded first, since one may bring a plugin for another.
  const { steps, sources } = reachOf(
    playbooks.flatMap(({ plays }) => plays),
    options,
  )
  const lacks: Lacks = { needed: [], foreign: [] }
  const findings = new Map<Template | Expression, TemplateFindings>()
  const read = new Set<string>()
  const add = (found: readonly Lack[], { systems }: Whereabouts) =>
    (systems.length > 0 ? lacks.needed : lacks.foreign).push(...found)

  function inSource(source: Template | Expression, where: Whereabouts): void {
    const found = findings.get(source) ?? findingsIn(source, registry.library)
    findings.set(source, found)
    add(found.lacks, where)
    for (const node of found.files) inFiles((guess) => guess.ofNode(node), source.at?.file ?? where.play.at.file, where)
  }

  function inFiles(guessing: Guessing, from: string, where: Whereabouts): void {
    for (const { file, systems } of guessedFiles(guessing, 'templates', from, where)) {
      const template = read.has(file) ? undefined : unlessRefused(() => templateInFile(file, loader.files))
      read.add(file)
      if (template) inSource(template, { ...where, systems })
    }
  }

  function inTask(task: Task, where: Whereabouts): void {
    add(taskLacks(task, where, registry, withAnsible), where)
    const module = moduleOfStep(task, registry)
    const { args } = task.action
    for (const [name, value] of args) {
      if (!module || !expressionKind(module, name)) continue
      for (const [index, text] of [value].flat().entries()) {
        const at = (Array.isArray(value) ? valuePosition(value, index) : undefined) ?? valuePosition(args, name)
        if (typeof text === 'string') inSource({ text, at }, where)
      }
    }
    const name = args.get(module?.templateParam ?? '')
    const ownDelimiters = [...args.keys()].some((key) => String(key).endsWith('_string'))
    if (name !== undefined && !ownDelimiters) inFiles((guess) => guess.ofRaw(name), task.at.file, where)
  }

  for (const { step, where } of steps) {
    if ('loop' in step) add(loopLacks(step.loop, registry.library), where)
    if (step.kind === 'task') inTask(step, where)
  }
  for (const { source, where } of sources) inSource(source, where)
  return lacks
}
