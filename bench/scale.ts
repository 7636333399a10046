import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startHosts } from '../test/support/hosts.ts'
import { musterTimes } from './configure.ts'
import { median, muster, playbook, repeated, scratch, seconds, timed } from './tools.ts'

const growth = (small: number, large: number) =>
  `${seconds(small)} and ${seconds(large)}: ${(large / small).toFixed(1)} times as long`

async function onHosts(count: number) {
  const fleet = await startHosts(count)
  return musterTimes(fleet).finally(fleet.stop)
}

export async function* hosts() {
  const [ten, hundred] = [await onHosts(10), await onHosts(100)]
  yield `100 hosts: ${hundred.summary}`
  yield `10 and 100 hosts, first run: ${growth(ten.first, hundred.first)}`
  yield `10 and 100 hosts, second run: ${growth(ten.second, hundred.second)}`
}

export async function* inventory() {
  const add = async (size: number) => (await timed(muster, [playbook('many-hosts.yml'), '-e', `size=${size}`])).seconds
  const [small, large] = [await repeated(3, () => add(1000)), await repeated(3, () => add(10_000))]
  yield `1,000 and 10,000 add_host items: ${growth(median(small), median(large))}`
}

/** The most memory that a process has ever held, as the kernel counts it. */
function peakMiB(pid: number): number {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024
  } catch {
    return 0
  }
}

export async function* connections() {
  const NAMES = 1000
  const fleet = await startHosts(10)
  const rows = Array.from({ length: NAMES }, (_, index) => {
    const { address, port } = fleet.hosts[index % fleet.hosts.length]
    return `name${index} ansible_host=${address} ansible_port=${port}`
  })
  const file = join(scratch, 'thousand.ini')
  writeFileSync(
    file,
    ['[fleet]', ...rows, /\[fleet:vars\].*/s.exec(readFileSync(fleet.inventory, 'utf8'))[0]].join('\n'),
  )
  let peak = 0
  let timer: NodeJS.Timeout
  const run = await timed(muster, ['-i', file, playbook('hold.yml')], {}, (pid) => {
    timer = setInterval(() => {
      peak = Math.max(peak, peakMiB(pid))
    }, 50)
  })
  clearInterval(timer)
  assert.equal(
    fleet.hosts.reduce((sum, host) => sum + host.connections(), 0),
    NAMES,
    'a name did not log in exactly once',
  )
  await fleet.stop()
  yield `${NAMES} SSH connections: ${Math.round(peak)} MiB at most, ${seconds(run.seconds)}`
}
