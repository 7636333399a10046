import assert from 'node:assert/strict'
import { type Fleet, startHosts } from '../test/support/hosts.ts'
import { against, floor, median, muster, peers, playbook, repeated, seconds, type Tool, timed } from './tools.ts'

/** All that configure.yml leaves on each host: names, types, modes, owners, link targets and contents. */
export const workDone = (fleet: Fleet) =>
  Promise.all(
    fleet.hosts.map((host) =>
      host.run(
        `cd /srv/shop; find . -printf '%p %y %m %u %g %l\\n' | sort; find . -type f | sort | xargs cat; id shop`,
      ),
    ),
  )

/** A first run on clean hosts, and a second that must change nothing. */
async function twice(tool: Tool, fleet: Fleet) {
  await Promise.all(fleet.hosts.map((host) => host.run('rm -rf /srv/shop; ! id shop || userdel shop')))
  const run = () => timed(tool, ['-i', fleet.inventory, playbook('configure.yml')])
  const [first, second] = [await run(), await run()]
  assert(
    Object.values(second.recap).every(({ changed }) => changed === 0),
    `${tool.name} changed a host again`,
  )
  return { first: first.seconds, second: second.seconds, work: [first.recap, second.recap, await workDone(fleet)] }
}

export async function musterTimes(fleet: Fleet) {
  const login = [fleet.user, fleet.keyFile, ...fleet.hosts.map(({ address, port }) => `${address}:${port}`)]
  const runs = await repeated(3, async () => ({
    floor: (await timed(floor, login)).seconds,
    ...(await twice(muster, fleet)),
  }))
  const [least, first, second] = ['floor', 'first', 'second'].map((key) => median(runs.map((run) => run[key])))
  const overFloor = (time: number) => `${seconds(time)} (${(time / least).toFixed(2)} floors)`
  const summary = `floor ${seconds(least)}, first run ${overFloor(first)}, second run ${overFloor(second)}`
  return { work: runs[0].work, first, second, summary }
}

async function* compare(fleet: Fleet, rivals: (Tool | undefined)[]) {
  const ours = await musterTimes(fleet)
  yield ours.summary
  for (const rival of rivals.filter(Boolean)) {
    const theirs = await twice(rival, fleet)
    assert.deepEqual(ours.work, theirs.work, `muster and ${rival.name} did not do the same work`)
    yield `first run: ${against(ours.first, rival.name, theirs.first)}`
    yield `second run: ${against(ours.second, rival.name, theirs.second)}`
  }
  await fleet.stop()
}

export async function* configure() {
  yield* compare(await startHosts(10), [peers.Mitogen, peers.Ansible])
}

export async function* distant() {
  yield* compare(await startHosts(1, { roundTripMs: 40 }), [peers.Mitogen])
}
