// Tries the main job on a real AWS account, or with --sandbox on this machine, and removes what it made.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { constants } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

const BIN = join(import.meta.dirname, '../../bin/run.js')
const FILE = join(import.meta.dirname, 'stack.yml')
const TTL = '30m'

const place = process.argv.slice(2).join(' ')
if (place !== '--accept-aws-charges' && place !== '--sandbox') {
  console.error(`The smoke test runs two or three t3.micro instances at a time, for a few minutes. Say where:
  npm run smoke -- --accept-aws-charges    in the account and region of your AWS credentials
  npm run smoke -- --sandbox               on this machine`)
  process.exit(1)
}

const stack = `muster-smoke-${randomBytes(4).toString('hex')}`
const target = ['--stack', stack, ...(place === '--sandbox' ? [place] : [])]

const interrupt = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    process.exitCode = 128 + constants.signals[signal]
    interrupt.abort(new Error('Interrupted.'))
  })
}
// A closed terminal must not stop the clean-up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

/** Gives what the command printed. It is detached, so that a Ctrl-C reaches it only through `signal`. */
async function muster([command, ...args], signal) {
  signal?.throwIfAborted()
  const child = spawn(process.execPath, [BIN, command, ...target, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
    detached: true,
  })
  const stop = () => child.kill('SIGTERM')
  signal?.addEventListener('abort', stop)
  if (!args.includes('--json')) child.stdout.on('data', (data) => process.stdout.write(data))
  const [stdout, [exit]] = await Promise.all([text(child.stdout), once(child, 'close')])
  signal?.removeEventListener('abort', stop)
  signal?.throwIfAborted()
  assert.equal(exit, 0, `muster ${command} exited with ${exit}.`)
  return stdout
}

async function events(args, signal) {
  const lines = (await muster([...args, '--json'], signal)).trim().split('\n')
  return lines.map((line) => JSON.parse(line))
}

const stackIn = (events) => events.find(({ type }) => type === 'stack')
const idsIn = (events) =>
  stackIn(events)
    .hosts.map(({ id }) => id)
    .sort()
const step = (title) => console.log(`\n# ${title}`)

async function readBack(ids, signal) {
  const written = await muster(['exec', '--', 'cat /etc/muster-smoke'], signal)
  for (const id of ids) assert.ok(written.includes(id), `${id} does not have its file.`)
}

async function exercise(signal) {
  step(`Launch and configure ${stack}`)
  const launched = await muster(['up', FILE, '--ttl', TTL], signal)
  assert.match(launched, /Settled for t3\.micro/, 'The launch did not say that it fell back on another type.')
  const ids = idsIn(await events(['status'], signal))
  assert.equal(ids.length, 2, `The stack has ${ids.length} instances, not 2.`)

  step('Read back what each host was given')
  await readBack(ids, signal)

  step('Run it again: nothing may be launched, and nothing may change on a host')
  const again = await events(['up', FILE], signal)
  assert.deepEqual(idsIn(again), ids, 'The second run has other instances.')
  const changed = again.filter(({ outcome, host }) => outcome === 'changed' && host !== 'localhost')
  assert.equal(changed.length, 0, `The second run changed: ${changed.map(({ task }) => task.name).join(', ')}.`)

  step('Roll it: each host gets a successor, one at a time')
  const rolled = await events(['up', FILE, '--recreate', 'all', '--batch', '1', '--yes', '--ttl', TTL], signal)
  const batches = rolled.filter(({ type, state }) => type === 'roll' && state === 'done')
  assert.equal(batches.length, 2, `The roll took ${batches.length} batches, not 2.`)
  const successors = idsIn(rolled)
  assert.equal(successors.filter((id) => !ids.includes(id)).length, 2, 'The roll did not leave two new instances.')
  assert.equal(successors.length, 2, 'The roll left an old instance running.')
  await readBack(successors, signal)
}

async function cleanUp() {
  step(`Remove ${stack}`)
  await muster(['down', '--yes'])
  const { hosts, resources } = stackIn(await events(['status']))
  assert.equal(hosts.length + resources.length, 0, 'The stack still owns something.')
}

function fail(message) {
  console.error(`\n${message}`)
  process.exitCode ||= 1
}

await exercise(interrupt.signal).catch((error) => fail(error.message))
await cleanUp().catch((error) =>
  fail(`${error.message} To be sure that nothing is left: muster down ${target.join(' ')}`),
)
console.log(process.exitCode ? '\nThe smoke test did not pass.' : '\nThe smoke test passed.')
