import { dirname, join } from 'node:path'
import { expandPath } from '../config/config-file.ts'
import { isFile } from '../core/disk.ts'
import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import { Template, type Variables } from '../core/value.ts'
import type { Module } from '../modules/sdk/module.ts'
import { FREE_FORM, type Play, type RoleUse, type Task } from '../playbook/model.ts'
import { varsFileCandidates } from '../playbook/play.ts'
import { isVaultFile } from '../vault/vault.ts'
import type { Files } from '../yaml/files.ts'
import { templateProblems } from './templates.ts'
import { unlessRefused } from './unless-refused.ts'
import type { StepContext } from './walk.ts'

/**
 * A layer for each entry of `vars_files`, unless its name is a template or it can't be read.
 * A missing one is a warning, since an earlier play may write it.
 */
export function readVarsFiles(play: Play, files: Files): { layers: (Variables | undefined)[]; problems: Problem[] } {
  const layers: (Variables | undefined)[] = play.varsFiles.map(() => undefined)
  const problems: Problem[] = []
  for (const [index, choices] of play.varsFiles.entries()) {
    const names = [choices].flat()
    if (!names.every((name) => typeof name === 'string')) continue
    const candidates = names.flatMap((name) => varsFileCandidates(name, play.folder))
    const file = candidates.find(isFile)
    const at = play.keywordPositions?.get('vars_files') ?? play.at
    const missing = {
      message: `cannot find the file ${names.join(' or ')}`,
      hint: `Looked for: ${candidates.join(', ')}.`,
    }
    try {
      if (file) layers[index] = files.variables(file)
      else problems.push({ severity: 'warning', at, ...missing })
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      problems.push(problemOf(error))
    }
  }
  return { layers, problems }
}

/** A file that a task names, looked for as the run will. */
function findNamed(name: string, kind: 'templates' | 'vars', { at }: Task, { settings, role, play }: StepContext) {
  const outerRoles = settings.flatMap((each) => ('role' in each ? (each as RoleUse).role.folder : [])).reverse()
  return [role?.folder ?? [], outerRoles, dirname(at.file), play.folder]
    .flat()
    .flatMap((folder) => [join(folder, kind), folder].map((base) => expandPath(name, base, process.env)))
    .find(isFile)
}

/** The template file that a task names, if it is known and written in the usual syntax. It throws if it can't be read. */
export function templateFileOf(task: Task, module: Module, around: StepContext, files: Files): Template | undefined {
  const { args, argumentTemplates } = task.action
  const name = module.templateParam === undefined ? undefined : args.get(module.templateParam)
  const ownDelimiters = [...args.keys()].some((key) => String(key).endsWith('_string'))
  if (
    typeof name !== 'string' ||
    ownDelimiters ||
    argumentTemplates.length > 0 ||
    around.moduleDefaults.has(module.name)
  ) {
    return undefined
  }
  const file = findNamed(name, 'templates', task, around)
  return file === undefined ? undefined : templateInFile(file, files)
}

export function templateInFile(file: string, files: Files): Template | undefined {
  if (isVaultFile(file)) return undefined
  const text = files.text(file)
  return text.startsWith('#jinja2:') ? undefined : new Template(text, { file, line: 1, column: 1, length: text.length })
}

export function templateFileProblems(task: Task, module: Module, around: StepContext, files: Files): Problem[] {
  try {
    return templateProblems(around.library, templateFileOf(task, module, around, files))
  } catch (error) {
    if (error instanceof MusterError) return [problemOf(error, 'warning')]
    throw error
  }
}

/** What an `include_vars` task reads, if it names one file and nothing else. */
export function includedVariables(
  task: Task,
  module: Module,
  around: StepContext,
  files: Files,
): Variables | undefined {
  const { args, argumentTemplates } = task.action
  const name = args.get('file') ?? args.get(FREE_FORM)
  const more = args.size > 1 || argumentTemplates.length > 0 || around.moduleDefaults.has(module.name)
  const file = typeof name === 'string' && !more ? findNamed(name.trim(), 'vars', task, around) : undefined
  return file === undefined ? undefined : unlessRefused(() => files.variables(file))
}
