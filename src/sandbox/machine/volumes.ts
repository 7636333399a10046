// A volume is a folder on the disk of the machine that it is attached to, and an archive in memory while it is not.
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { SANDBOX_VOLUMES } from '../../core/sandbox.ts'
import type { Namespaces } from './namespaces.ts'
import { runScript } from './run-script.ts'

/** In tar's format. A blank volume has no chunks. */
export type Contents = readonly Buffer[]

// The folder gets its name last, since a task may be waiting for it.
const ATTACH = `
mkdir -p "$1.new"
[ "$2" = 0 ] || tar -xp --numeric-owner -f - -C "$1.new"
mv "$1.new" "$1"
`

const DETACH = `
[ -d "$1" ] || exit 0
findmnt -rn -o FSROOT,TARGET | while read -r root target; do
  [ "\${root%"$1"}" = "$root" ] || umount --lazy "$(printf %b "$target")" || :
done
mv "$1" "$1.old"
tar -cS --numeric-owner -f - -C "$1.old" . || [ $? = 1 ]
rm -rf "$1.old"
`

export const attachVolume = (machine: Namespaces, id: string, contents: Contents) =>
  runScript(machine, ATTACH, [`${SANDBOX_VOLUMES}/${id}`, String(contents.length)], contents)

export async function detachVolume(machine: Namespaces, id: string): Promise<Contents> {
  const child = machine.enter(['sh', '-ec', DETACH, 'sh', `${SANDBOX_VOLUMES}/${id}`])
  child.stdin.end()
  const [chunks, complaint, [status]] = await Promise.all([
    child.stdout.toArray(),
    text(child.stderr),
    once(child, 'exit'),
  ])
  if (status !== 0) throw new Error(`the data of ${id} is lost: ${complaint.trim()}`)
  return chunks
}
