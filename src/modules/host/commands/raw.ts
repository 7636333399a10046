import { hostPath, quote, type Script, sh } from '../../../connection/script.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { path, text } from '../../sdk/params.ts'
import { verbatimResult } from './execution.ts'

/** Some shells read an rc file even for `-c`. What it defines is kept where that can be, and what it prints never is. */
const quietlyStarted = (shell: Script, code: string) => sh`set -- ${shell} ${code}
case \${1##*/} in
bash | zsh) exec "$1" -c ${`exec >&3 2>&4 3>&- 4>&-; eval ${quote(code)}`} 3>&1 4>&2 >/dev/null 2>&1;;
csh | tcsh) exec "$1" -f -c "$2";;
fish) exec "$1" --no-config -c "$2";;
*) exec "$1" -c "$2";;
esac`

export const raw = hostModule({
  name: 'raw',
  summary: "Run code in the login's own shell, and keep its output as it came.",
  notes: ['No terminal is allocated, so lines end in `\\n` and `stderr` stays apart from `stdout`.'],
  freeForm: 'cmd',
  params: {
    cmd: text().required().describe('The code.'),
    executable: path().describe('The shell. Under `become` and on the controller it is `/bin/sh` by default.'),
  },

  async act(host, { cmd, executable }) {
    if (host.check) return { fields: { changed: false, skipped: true } }
    const asLogin = !host.link.become && host.link.connection.settings.transport !== 'local'
    const usual = asLogin ? sh`"\${SHELL:-/bin/sh}"` : sh`/bin/sh`
    const script = quietlyStarted(executable ? hostPath(executable) : usual, cmd)
    return { fields: verbatimResult(await host.run(script, { foreign: true, followed: true })) }
  },
})
