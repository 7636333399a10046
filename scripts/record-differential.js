// Records Ansible's results for the differential cases again: all of them, or each FAMILY or FAMILY/NAME given.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const names = process.argv.slice(2)

const unknown = names.find(
  (name) => !existsSync(`${root}test/differential/cases/${name}${name.includes('/') ? '.yml' : ''}`),
)
if (unknown) {
  console.error(`There is no case or family "${unknown}". Name one under test/differential/cases, as in files/copy.`)
  process.exit(1)
}

// The harness is TypeScript, which vitest knows how to load.
const suitesOf = (name) =>
  ['', 'debian-13/'].map((system) => `test/differential/${system}${name.split('/')[0]}.test.ts`)
const suites = names.length > 0 ? names.flatMap(suitesOf) : ['test/differential']
const env = { ...process.env, DIFFERENTIAL_RECORD: '1', DIFFERENTIAL_CASES: names.join(','), MUSTER_TEST_NO_BUILD: '1' }
const { status } = spawnSync('npx', ['vitest', 'run', '--maxWorkers=1', ...suites], {
  cwd: root,
  env,
  stdio: 'inherit',
})
process.exit(status ?? 1)
