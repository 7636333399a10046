// The entry point of the sandbox's background process. `startSandbox` runs it with its folder and settings.
import { problemOf } from '../core/errors.ts'
import { runDaemon } from './daemon.ts'
import type { Started } from './protocol.ts'

const [folder = '', settings = ''] = process.argv.slice(2)
const tell = (started: Started) => new Promise((resolve) => process.send?.(started, resolve))

// Machines take their files' modes from it. The folder keeps other users out.
process.umask(0o022)

try {
  const serving = await runDaemon(folder, JSON.parse(settings))
  await tell({ outcome: serving ? 'serving' : 'another-is-serving' })
  if (!serving) process.exit(0)
} catch (error) {
  const { message, hint } = problemOf(error)
  await tell({ outcome: 'refused', message, hint })
  process.exit(1)
}
