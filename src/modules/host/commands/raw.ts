import { hostPath, sh } from '../../../connection/script.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { path, text } from '../../sdk/params.ts'
import { verbatimResult } from './execution.ts'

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
    const script = sh`exec ${executable ? hostPath(executable) : usual} -c ${cmd}`
    return { fields: verbatimResult(await host.run(script, { foreign: true, followed: true })) }
  },
})
