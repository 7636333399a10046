import { dirname, join } from 'node:path'
import { expandPath } from '../core/config-file.ts'
import { isFile } from '../core/disk.ts'
import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import type { Files } from '../core/files.ts'
import { Template, type Variables } from '../core/value.ts'
import { isVaultFile } from '../core/vault.ts'
import type { Play, Task } from '../playbook/model.ts'
import { varsFileCandidates } from '../playbook/play.ts'
import { templateProblems } from './templates.ts'
import type { Surround } from './walk.ts'

/** The `vars_files` whose names are literal. A missing one is a warning, since an earlier play may write it. */
export function readVarsFiles(play: Play, files: Files): { layers: Variables[]; problems: Problem[] } {
  const layers: Variables[] = []
  const problems: Problem[] = []
  for (const choices of play.varsFiles) {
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
      if (file) layers.push(files.variables(file))
      else problems.push({ severity: 'warning', at, ...missing })
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      problems.push(problemOf(error))
    }
  }
  return { layers, problems }
}

/** Mistakes in the source of a `template` task. */
export function templateFileProblems(
  { action: { args, argumentTemplates }, at }: Task,
  around: Surround,
  files: Files,
): Problem[] {
  const name = args.get('src')
  const ownDelimiters = [...args.keys()].some((key) => String(key).endsWith('_string'))
  if (
    typeof name !== 'string' ||
    ownDelimiters ||
    argumentTemplates.length > 0 ||
    around.moduleDefaults.has('template')
  ) {
    return []
  }
  const file = [around.role?.folder ?? [], dirname(at.file), around.play.folder]
    .flat()
    .flatMap((folder) => [join(folder, 'templates'), folder].map((base) => expandPath(name, base, process.env)))
    .find(isFile)
  if (!file || isVaultFile(file)) return []
  try {
    const text = files.text(file)
    return text.startsWith('#jinja2:')
      ? []
      : templateProblems(new Template(text, { file, line: 1, column: 1, length: text.length }))
  } catch (error) {
    if (error instanceof MusterError) return [problemOf(error, 'warning')]
    throw error
  }
}
