import { spawnSync } from 'node:child_process'
import { cpus, totalmem } from 'node:os'
import { debianRoot } from '../test/support/hosts/debian-root.ts'
import { bigLaunch, cycles } from './big-launch.ts'
import { configure, distant } from './configure.ts'
import { growth } from './growth.ts'
import { provision } from './provision.ts'
import { connections, hosts, inventory } from './scale.ts'
import { startUp } from './start-up.ts'
import { peers } from './tools.ts'

const BENCHMARKS = {
  'start-up': startUp,
  configure,
  distant,
  provision,
  'big-launch': bigLaunch,
  cycles,
  hosts,
  inventory,
  connections,
  growth,
}

const names = process.argv.slice(2)
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${Object.keys(BENCHMARKS).join(', ')}.`)
  process.exit(1)
}

// In a network namespace of its own, port 22 is free on every loopback address and nothing can leave.
if (!process.env.MUSTER_BENCH_INSIDE) {
  await debianRoot()
  const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath, import.meta.filename, ...names]
  const env = { ...process.env, MUSTER_BENCH_INSIDE: '1' }
  process.exit(spawnSync('unshare', ['--net', ...inside], { env, stdio: 'inherit' }).status ?? 1)
}

console.log(`${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`)
for (const [name, peer] of Object.entries(peers)) {
  console.log(`${name}: ${peer?.version ?? 'not installed, so left out'}`)
}
for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
  console.log(`\n${name}`)
  for await (const line of BENCHMARKS[name]()) console.log(`  ${line}`)
}
process.exit(0)
