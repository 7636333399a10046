// Lends a vault's plain text to the user's editor, and leaves none of it behind.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { accessSync, constants, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { readBytes } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import { wiping } from './replace-files.ts'

/** In memory where the system has such a place, so that not even a kill leaves it on a disk. */
function scratchFolder(): string {
  const isWritable = (folder: string) => {
    try {
      accessSync(folder, constants.W_OK)
      return true
    } catch {
      return false
    }
  }
  return [process.env.XDG_RUNTIME_DIR ?? '', '/dev/shm'].find(isWritable) ?? tmpdir()
}

/** It would otherwise keep what was copied or searched for, and perhaps the whole text, in the user's home. */
const DISCREET_VIM = ` -n -i NONE -c 'set nobackup nowritebackup noundofile'`

/** Gives what the editor saved. `name` tells it the file's type. */
export async function edited(content: Buffer, name: string): Promise<Buffer> {
  const editor = process.env.ANSIBLE_EDITOR || process.env.EDITOR || 'vi'
  // A folder of its own takes the editor's swap and backup files with it.
  const folder = mkdtempSync(join(scratchFolder(), 'muster-vault-'))
  const file = join(folder, basename(name))
  function clear(): void {
    for (const entry of readdirSync(folder, { withFileTypes: true }).filter((each) => each.isFile())) {
      wiping(join(folder, entry.name), () => rmSync(join(folder, entry.name)))
    }
    rmSync(folder, { recursive: true, force: true })
  }
  const hangUp = () => process.exit(129)
  process.once('exit', clear).once('SIGHUP', hangUp)
  try {
    writeFileSync(file, content, { mode: 0o600 })
    const flags = /^(\S*\/)?n?vim$/.test(editor) ? DISCREET_VIM : ''
    const child = spawn('/bin/sh', ['-c', `${editor}${flags} "$1"`, 'sh', file], { stdio: 'inherit' })
    const stop = () => child.kill()
    process.once('SIGTERM', stop)
    const [status] = await once(child, 'exit').finally(() => process.off('SIGTERM', stop))
    if (status === 0) return readBytes(file)
    throw new MusterError(
      `the editor "${editor}" ${status === 127 ? 'was not found' : 'failed'}, so nothing was saved`,
      {
        hint: 'EDITOR names the editor.',
      },
    )
  } finally {
    process.off('exit', clear).off('SIGHUP', hangUp)
    clear()
  }
}
