import { startRun } from '../run.ts'
import type { RunRequest } from '../run-state.ts'
import { playName } from '../variables/magic-variables.ts'
import { scopeOf } from '../variables/scope.ts'
import { enter } from './frame.ts'
import { stepName } from './heading.ts'
import { namesKeyword } from './keywords.ts'
import { selectHosts } from './play-hosts.ts'
import { isTagged, tagsOf } from './selection.ts'
import { Stage } from './stage.ts'
import { leaves, sectionsOf } from './walk.ts'

export interface Wanted {
  readonly hosts: boolean
  readonly tasks: boolean
  readonly tags: boolean
}

const sorted = (tags: readonly string[]) => `[${[...new Set(tags)].sort().join(', ')}]`

/** The text of `--list-hosts`, `--list-tasks` and `--list-tags`. Scripts read it, so it is laid out as Ansible's is. */
export function listing(request: RunRequest, wanted: Wanted): string {
  const run = startRun(request)
  const lines = run.playbooks.flatMap(({ file, plays }) => [
    '',
    `playbook: ${file}`,
    ...plays.flatMap((play, index) => describePlay(new Stage(run, play), index + 1, wanted)),
  ])
  return lines.join('\n')
}

function describePlay(stage: Stage, number: number, wanted: Wanted): string[] {
  const { play, frame } = stage
  const scope = scopeOf(stage, frame, undefined)
  const patterns = namesKeyword(play.hosts, scope)
  const playTags = namesKeyword([...play.tags], scope)
  const lines = [
    '',
    `  play #${number} (${patterns.join(',')}): ${playName(stage, scope)}\tTAGS: [${playTags.join(',')}]`,
  ]
  if (wanted.hosts) {
    const hosts = selectHosts(stage, scope)
    lines.push(`    pattern: [${patterns.map((pattern) => `'${pattern}'`).join(', ')}]`, `    hosts (${hosts.length}):`)
    lines.push(...hosts.map((host) => `      ${host}`))
  }
  const tasks = leaves(sectionsOf(play).flat(), frame).filter((leaf) => isTagged(stage, leaf))
  if (wanted.tasks) {
    lines.push('    tasks:')
    for (const leaf of tasks) {
      const name = stepName(leaf.step, leaf.frame, scopeOf(stage, enter(leaf.frame, leaf.step), undefined))
      lines.push(`      ${name}\tTAGS: ${sorted(tagsOf(stage, leaf))}`)
    }
  }
  if (wanted.tags) lines.push(`      TASK TAGS: ${sorted(tasks.flatMap((leaf) => tagsOf(stage, leaf)))}`)
  return lines
}
