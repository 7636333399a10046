import { Template, type Variables } from '../../core/value.ts'
import { findFile, UndefinedError } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { namesKeyword } from '../plays/keywords.ts'
import type { Stage } from '../plays/stage.ts'
import { surroundingsOf } from './surroundings.ts'

const fixed = new WeakMap<Stage, Variables[]>()

/** A play's `vars_files`, the last first. A file's name may depend on the host, and on the files before it. */
export function varsFiles(stage: Stage, scopeWith: (files: Variables[]) => Scope): Variables[] {
  const known = fixed.get(stage)
  if (known) return known
  const { play, run } = stage
  const loaded: Variables[] = []
  for (const entry of play.varsFiles) {
    try {
      const names = namesKeyword(entry, scopeWith(loaded))
      const surroundings = surroundingsOf(stage, stage.frame)
      const path = names.map((name) => findFile(name, 'vars', surroundings)).find((found) => found !== undefined)
      // Ansible passes over a missing file, and `check` has warned of it.
      if (path !== undefined) loaded.unshift(run.files.variables(path))
    } catch (error) {
      // The name may need a fact that has not been gathered yet.
      if (!(error instanceof UndefinedError)) throw error
    }
  }
  if (!play.varsFiles.flat().some((entry) => entry instanceof Template)) fixed.set(stage, loaded)
  return loaded
}
