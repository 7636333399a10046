// Brings templates/web up in a sandbox of its own, fetches its page, and takes it all down again.
import './set-up.js'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const STACK = ['--sandbox', 'templates/web/stack.yml']
const STEPS = [
  ['Launch three machines from a dictionary, and configure them', ['up', ...STACK]],
  ['Run it again: nothing is launched, and nothing changes', ['up', ...STACK]],
  [
    'Fetch the page, which each web host got from the db host',
    ['exec', ...STACK, 'web', '--', 'curl', '-fsS', 'localhost'],
  ],
  ['Remove all that it made', ['down', ...STACK, '--yes']],
]

const state = mkdtempSync(join(tmpdir(), 'muster-demo-'))

// Detached, so that a Ctrl-C reaches only this process, which decides who hears of it.
const muster = (args, output) =>
  spawn(process.execPath, ['bin/run.js', ...args], {
    cwd: root,
    env: { ...process.env, XDG_STATE_HOME: state },
    stdio: ['ignore', output, output],
    detached: true,
  })

async function stopSandbox() {
  const status = await text(muster(['sandbox', 'status', '--json'], 'pipe').stdout)
  await once(muster(['sandbox', 'stop'], 'ignore'), 'exit')
  // A process that has ended stays listed until init collects it, which in a container can take a while.
  for (let tries = 50; status && tries > 0 && existsSync(`/proc/${JSON.parse(status).pid}`); tries--) await sleep(50)
}

let step
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    process.exitCode = 128 + constants.signals[signal]
    step?.kill(signal === 'SIGINT' ? signal : 'SIGTERM')
  })
}

try {
  for (const [title, args] of STEPS) {
    console.log(`\n# ${title}\n$ muster ${args.join(' ')}`)
    step = muster(args, 'inherit')
    const [status] = await once(step, 'exit')
    process.exitCode ||= status ?? 1
    if (process.exitCode) break
  }
} finally {
  await stopSandbox()
  rmSync(state, { recursive: true, force: true })
}
