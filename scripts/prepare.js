// npm runs this before it packs muster, and so also when it installs muster from a git URL.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'

/**
 * For `npm install -g GIT_URL`, npm starts a second npm in a temporary clone. That one inherits `--global`, so it puts
 * a link to the clone where muster is about to be unpacked, and the install would vanish with the clone.
 */
function undoLinkToClone({ _PACOTE_NO_PREPARE_: inClone, npm_config_global_prefix: prefix, npm_package_name: name }) {
  if (!inClone || !prefix) return
  const installed = join(prefix, 'lib/node_modules', name)
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return
  if (realpathSync(installed) !== realpathSync('.')) return
  unlinkSync(installed)
  mkdirSync(installed)
}

undoLinkToClone(process.env)
await import('./set-up.js')
