import { TaskFailure } from '../../../core/errors.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, listOf, path, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { expandedWord } from '../shared/words.ts'
import { commandParams, runCommand } from './run-command.ts'

export const command = hostModule({
  name: 'command',
  summary: 'Run a program, without a shell.',
  detachable: true,
  notes: [
    'A command that is killed by a signal has `rc` 128 plus its number, as in a shell.',
    '`start`, `end` and `delta` are measured on the controller.',
  ],
  freeForm: 'cmd',
  params: {
    cmd: text().describe('The command line. It is split into words as a shell would, but `|`, `>` and `*` are text.'),
    argv: listOf(text()).describe('The command as a list of words, instead of `cmd`.'),
    expand_argument_vars: boolean().default(true).describe('Expand `~` and `$VAR` in the words.'),
    executable: path().describe('From old releases: there is no shell to choose, so it brings a warning.'),
    ...commandParams,
  },

  act(host, args) {
    atMostOne(args, 'cmd', 'argv')
    const { cmd, argv = [] } = args
    const words = cmd ? splitWords(cmd) : argv
    const [program] = words
    if (program === undefined) throw new TaskFailure('no command given', { rc: 256 })
    if (args.executable) host.warn('command runs no shell, so "executable" has no effect', 'Use the shell module.')
    const spelt = args.expand_argument_vars ? words.map(expandedWord) : words
    return runCommand({ words: spelt, program, shown: words }, args, host)
  },
})
