import { interruptibly } from '../../computing/heed.ts'
import { allSettled } from '../../core/all-settled.ts'
import type { Scope } from '../../jinja/scope.ts'
import type { Play } from '../../playbook/model.ts'
import { runsInLockstep } from '../../playbook/strategy.ts'
import type { Run } from '../run-state.ts'
import { playName } from '../variables/magic-variables.ts'
import { scopeOf } from '../variables/scope.ts'
import { gatherFacts } from './facts.ts'
import { growFileSystems } from './growth.ts'
import { flushHandlers } from './handlers.ts'
import { booleanKeyword, textKeyword } from './keywords.ts'
import { batchesOf, selectHosts } from './play-hosts.ts'
import { askPrompts } from './prompts.ts'
import { isSought } from './selection.ts'
import { Stage } from './stage.ts'
import { runSteps } from './steps.ts'
import { leaves, sectionsOf } from './walk.ts'

export async function runPlay(run: Run, play: Play): Promise<'go-on' | 'end-run'> {
  const stage = new Stage(run, play)
  await askPrompts(stage)
  const scope = scopeOf(stage, stage.frame, undefined)
  const announce = (hosts: readonly string[]) =>
    run.emit({ type: 'play-started', name: playName(stage, scope), hosts, check: run.options.check })
  stage.lockstep = isLockstep(stage, scope)
  stage.hosts = await interruptibly(() => selectHosts(stage, scope))
  for (const host of stage.hosts) {
    if (run.hosts.of(host).trouble) stage.remove(host)
    if (host !== 'localhost') run.targeted.add(host)
  }
  if (stage.hosts.length === 0) {
    announce([])
    run.emit({ type: 'play-stopped', reason: 'no-hosts-matched' })
  }
  const seeking = run.seeking
  for (const batch of batchesOf(stage, scope)) {
    const starters = stage.remaining(batch)
    announce(starters)
    // Every batch of the play that holds the sought task starts at it.
    run.seeking = seeking
    if (seeking !== undefined && !leaves(sectionsOf(play).flat(), stage.frame).some((leaf) => isSought(stage, leaf))) {
      break
    }
    await runBatch(stage, batch, scope)
    if (stage.ending === 'run' || (starters.length === batch.length && isWipedOut(stage))) return 'end-run'
    if (stage.ending === 'play') break
  }
  return 'go-on'
}

/** A batch that loses all its hosts ends the run. */
function isWipedOut({ run, batch }: Stage): boolean {
  const troubles = new Set(batch.map((host) => run.hosts.of(host).trouble))
  if (troubles.has(undefined)) return false
  // As in Ansible, a lost host under `any_errors_fatal` ends only its own batch.
  if (troubles.has('unreachable') && troubles.has('stopped')) return false
  // A run that will exit 0 must not stop short of the other hosts.
  return !(troubles.size === 1 && troubles.has('unreachable') && lossesTolerated(run))
}

export function lossesTolerated({ options, hosts, targeted }: Run): boolean {
  return options.tolerates(hosts.where((host) => host.trouble === 'unreachable').length, targeted.size)
}

function isLockstep({ run, play }: Stage, scope: Scope): boolean {
  return runsInLockstep(textKeyword(play.strategy, scope) ?? run.config.strategy, play.at)
}

async function runBatch(stage: Stage, batch: string[], scope: Scope): Promise<void> {
  const { run, play } = stage
  stage.batch = batch
  stage.ending = undefined
  stage.failures.clear()
  const force = booleanKeyword('force_handlers', play.forceHandlers, scope) ?? run.options.forceHandlers
  const hosts = stage.remaining(batch)
  if (stage.lockstep) await runSections(stage, hosts, force)
  else await allSettled(hosts.map((host) => runSections(stage, [host], force)))
}

async function runSections(stage: Stage, hosts: readonly string[], forceHandlers: boolean): Promise<void> {
  const failed = await gatherFacts(stage, hosts)
  const unharmed = () => hosts.filter((host) => !failed.has(host))
  for (const section of sectionsOf(stage.play)) {
    const starters = unharmed()
    for (const host of await runSteps(stage, section, starters, stage.frame)) failed.add(host)
    for (const host of await flushHandlers(stage, forceHandlers ? starters : unharmed(), false)) failed.add(host)
  }
  await growFileSystems(stage, unharmed())
}
