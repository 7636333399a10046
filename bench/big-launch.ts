import assert from 'node:assert/strict'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Ec2Server, startEc2 } from '../src/sandbox/ec2/server.ts'
import { muster, scratch, seconds, timed } from './tools.ts'

const SIZE = 500
const BOOT_SECONDS = 20
const CYCLES = 30

/** EC2's published request buckets. */
const throttle = {
  RunInstances: { size: 5, perSecond: 2 },
  CreateTags: { size: 100, perSecond: 10 },
  DescribeInstances: { size: 100, perSecond: 20 },
}

function stackOn(ec2: Ec2Server, instances: object, plays: object[] = []) {
  const folder = mkdtempSync(join(scratch, 'stack'))
  const file = join(folder, 'stack.yml')
  writeFileSync(file, JSON.stringify({ stack: 'bench', ssh_from: '10.0.0.0/8', wait: false, instances, plays }))
  const env = {
    XDG_STATE_HOME: folder,
    AWS_ENDPOINT_URL: ec2.endpoint,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_EC2_METADATA_DISABLED: 'true',
  }
  return (command: string, ...flags: string[]) =>
    timed({ ...muster, command: muster.command.with(-1, command) }, [file, ...flags], env)
}

export async function* bigLaunch() {
  // An instance is pending for half of its boot, and running from then on.
  const ec2 = await startEc2({ bootSeconds: BOOT_SECONDS, faults: { throttle } })
  // The first play makes a call that nothing else does, which dates it.
  const run = stackOn(ec2, { node: { count: SIZE } }, [
    { hosts: 'localhost', gather_facts: false, tasks: [{ aws_region_info: {} }] },
  ])
  const lastCall: Record<string, number> = {}
  const start = performance.now()
  ec2.onCall(({ action }) => {
    lastCall[action] = (performance.now() - start) / 1000
  })
  const { seconds: whole } = await run('up')
  const names = new Set(ec2.instances().map(({ Tags }) => Tags?.find(({ Key }) => Key === 'Name')?.Value))
  assert.deepEqual([ec2.totals.launched, names.size, names.has(undefined)], [SIZE, SIZE, false])
  const { RunInstances, CreateTags } = ec2.calls
  await ec2.close()
  yield `${SIZE} instances that take ${BOOT_SECONDS / 2} s to run: ${RunInstances} launch calls, ${CreateTags} tagging calls, ${ec2.totals.throttled} throttled`
  yield `launched after ${seconds(lastCall.RunInstances)}, all running and the plays begun after ${seconds(lastCall.DescribeRegions)}`
  yield `named after ${seconds(lastCall.CreateTags)}, ended after ${seconds(whole)}`
}

export async function* cycles() {
  const ec2 = await startEc2({ faults: { throttle, deadListed: 1 } })
  const run = stackOn(ec2, { web: { count: 3 } })
  const times: number[] = []
  while (times.length < CYCLES) {
    times.push((await run('up')).seconds)
    await run('down', '--yes')
  }
  assert.equal(ec2.totals.launched, 3 * CYCLES)
  await ec2.close()
  yield `up of 3 instances, with a lag of 5 s: first ${seconds(times[0])}, second ${seconds(times[1])}, ${CYCLES}th ${seconds(times.at(-1))}`
}
