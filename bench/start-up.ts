import assert from 'node:assert/strict'
import { against, median, muster, peers, playbook, repeated, seconds, type Tool, timed } from './tools.ts'

async function oneTask(tool: Tool) {
  const runs = await repeated(11, () => timed(tool, [playbook('one-task.yml')]))
  return { seconds: median(runs.map((run) => run.seconds)), recap: runs[0].recap }
}

export async function* startUp() {
  const ours = await oneTask(muster)
  yield `muster: ${seconds(ours.seconds)}`
  for (const rival of Object.values(peers).filter(Boolean)) {
    const theirs = await oneTask(rival)
    assert.deepEqual(ours.recap, theirs.recap, `muster and ${rival.name} did not do the same work`)
    yield against(ours.seconds, rival.name, theirs.seconds)
  }
}
