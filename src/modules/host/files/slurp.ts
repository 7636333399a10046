import { hostPath, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { keepDerived } from '../../../secrets/derived-secrets.ts'
import { anySecrets } from '../../../secrets/secrets.ts'
import { failureOf } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { path } from '../../sdk/params.ts'
import { unchanged } from '../shared/decisions.ts'
import { mayBeHidden } from '../shared/observe-path.ts'

export const slurp = hostModule({
  name: 'slurp',
  summary: "Read a host's file, as base64.",
  params: { src: path().required().aliases('path') },

  async observe(host, { src }) {
    const completed = await host.run(
      sh`path=${hostPath(src)}
[ -e "$path" ] || { ${mayBeHidden(sh`"$path"`)} && exit 12; exit 10; }
[ ! -d "$path" ] || exit 11; [ -r "$path" ] || exit 12
printf '%s\0' "$path"; exec cat <"$path"`,
      { readsFile: true },
    )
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
