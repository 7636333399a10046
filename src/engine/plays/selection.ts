import { MusterError } from '../../core/errors.ts'
import { Template } from '../../core/value.ts'
import { simpleWildcard, wildcard } from '../../python/fnmatch.ts'
import { scopeOf } from '../variables/scope.ts'
import { enter } from './frame.ts'
import { stepName } from './heading.ts'
import { namesKeyword } from './keywords.ts'
import type { Stage } from './stage.ts'
import { tagsAllow } from './tags.ts'
import type { Placed } from './walk.ts'

export function tagsOf(stage: Stage, { step, frame }: Placed): string[] {
  const tags = [...frame.tags, ...step.tags]
  if (tags.every((tag) => typeof tag === 'string')) return tags
  const scope = scopeOf(stage, enter(frame, step), undefined)
  return tags.flatMap((tag) => {
    try {
      return namesKeyword(tag, scope)
    } catch (error) {
      if (error instanceof MusterError && tag instanceof Template) return [tag.text]
      throw error
    }
  })
}

export const isTagged = (stage: Stage, placed: Placed): boolean => tagsAllow(stage.run.options, tagsOf(stage, placed))

/** Whether this is the step that `--start-at-task` names. Brackets there may be a set of characters, or part of a name. */
export function isSought(stage: Stage, { step, frame }: Placed): boolean {
  const patterns = [wildcard, simpleWildcard].map((compile) => compile(stage.run.seeking ?? ''))
  const written = step.name instanceof Template ? step.name.text : step.name
  const shown = stepName(step, frame, scopeOf(stage, enter(frame, step), undefined))
  return [written, shown].some((name) => typeof name === 'string' && patterns.some((pattern) => pattern.test(name)))
}

export function isSelected(stage: Stage, placed: Placed): boolean {
  if (placed.frame.inHandler) return true
  if (stage.run.seeking !== undefined) {
    if (!isSought(stage, placed)) return false
    stage.run.seeking = undefined
  }
  return isTagged(stage, placed)
}
