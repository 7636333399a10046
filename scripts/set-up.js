// Makes a fresh clone ready to run: installs what the lock file names unless it is there already, then builds.
import { execFileSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const changedAt = (path) => statSync(root + path, { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  // No dependency needs its install script, and ssh2's would look for a compiler.
  const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--global=false']
  // An install from a git URL passes down its own settings, which are for a global install and not for this one.
  const env = { ...process.env, npm_config_location: undefined, npm_config_allow_scripts: undefined }
  execFileSync('npm', ['ci', ...flags], { cwd: root, env, stdio: 'inherit' })
}
await import('./build.js')
