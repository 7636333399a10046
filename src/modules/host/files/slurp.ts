import type { Completed, Shell } from '../../../connection/connection.ts'
import { hostPath, type Script, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { keepDerived } from '../../../secrets/derived-secrets.ts'
import { anySecrets } from '../../../secrets/secrets.ts'
import { failureOf } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type LookKind, MOST_BYTES_AHEAD } from '../../sdk/looks.ts'
import { path } from '../../sdk/params.ts'
import { unchanged } from '../shared/decisions.ts'
import { mustWaitItsTurn } from '../shared/path-names.ts'
import { mayBeHidden } from '../shared/path-script.ts'

const script = (src: string, reader: Script) => sh`path=${hostPath(src)}
[ -e "$path" ] || { ${mayBeHidden(sh`"$path"`)} && exit 12; exit 10; }
[ ! -d "$path" ] || exit 11; [ -r "$path" ] || exit 12
printf '%s\0' "$path"; ${reader} <"$path"`

const NOT_REGULAR = 13

/** A pipe or a device is not opened ahead: that could wait, or take its content away. */
async function readAhead(shell: Shell, src: string): Promise<Completed | undefined> {
  const completed = await shell.run(
    script(src, sh`[ -f "$path" ] || exit ${NOT_REGULAR}; exec head -c ${MOST_BYTES_AHEAD}`),
  )
  return completed.status === NOT_REGULAR || completed.stdout.length >= MOST_BYTES_AHEAD ? undefined : completed
}

const contentLook: LookKind<string, Completed> = {
  keyOf: (src) => (mustWaitItsTurn(src) ? undefined : `content ${src}`),
  take: (shell, src) => shell.run(script(src, sh`exec cat`), { readsFile: true }),
  takeAhead: (shell, sources) => Promise.all(sources.map((src) => readAhead(shell, src))),
}

export const slurp = hostModule({
  name: 'slurp',
  summary: "Read a host's file, as base64.",
  params: { src: path().required().aliases('path') },
  reads: 'observe',

  async observe(host, { src }) {
    const completed = await host.look(contentLook, src)
    const problem = ['File not found', 'Source is a directory and must be a file', 'File is not readable']
    const known = problem[completed.status - 10]
    if (known) throw new TaskFailure(`${known}: ${src}`)
    if (completed.status !== 0) throw failureOf({ ...completed, stdout: Buffer.alloc(0) })
    return completed.stdout
  },

  decide(_, output) {
    const end = output.indexOf(0)
    const source = output.toString('utf8', 0, end)
    const content = output.toString('base64', end + 1)
    if (anySecrets()) keepDerived([output.toString('utf8', end + 1)], () => [content])
    return unchanged({ content, encoding: 'base64', source })
  },
})
