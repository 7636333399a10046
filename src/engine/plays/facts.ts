import { generatedTask } from '../../playbook/generated.ts'
import { following, NOTHING_FOLLOWS } from '../ahead/following.ts'
import { runTask } from '../tasks/task.ts'
import { scopeOf } from '../variables/scope.ts'
import { booleanKeyword } from './keywords.ts'
import { isTagged } from './selection.ts'
import type { Stage } from './stage.ts'
import { sectionsOf } from './walk.ts'

/** Runs a play's implicit first task, and gives the hosts on which it failed. */
export async function gatherFacts(stage: Stage, hosts: readonly string[]): Promise<Set<string>> {
  const { run, play, frame } = stage
  const { gathering } = run.config
  const asked = booleanKeyword('gather_facts', play.gatherFacts, scopeOf(stage, frame, undefined))
  const lacking = hosts.filter((host) => gathering !== 'smart' || !run.hosts.of(host).factsGathered)
  const tags = play.tags.length === 0 ? ['always'] : []
  const task = generatedTask('setup', play.gatherArguments, { at: play.at, name: 'Gathering Facts', tags })
  const wanted = (asked ?? gathering !== 'explicit') && lacking.length > 0 && isTagged(stage, { step: task, frame })
  // `--start-at-task` may pass over the first steps.
  const first = run.seeking === undefined ? sectionsOf(play).flat() : []
  return wanted ? runTask(stage, task, lacking, frame, following(first, 0, frame, NOTHING_FOLLOWS)) : new Set()
}
