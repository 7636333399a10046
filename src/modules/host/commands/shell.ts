import { hostPath } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { path, text } from '../../sdk/params.ts'
import { commandParams, runCommand } from './run-command.ts'

export const shell = hostModule({
  name: 'shell',
  summary: 'Run shell code.',
  detachable: true,
  freeForm: 'cmd',
  params: {
    cmd: text().describe('The code.'),
    executable: path().default('/bin/sh').describe('The shell.'),
    ...commandParams,
  },

  act(host, args) {
    const { cmd } = args
    if (!cmd?.trim()) throw new TaskFailure('no command given', { rc: 256 })
    const program = args.executable || '/bin/sh'
    return runCommand({ words: [hostPath(program), '-c', cmd], program, shown: cmd }, args, host)
  },
})
