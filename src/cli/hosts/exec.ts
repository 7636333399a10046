import { MusterError } from '../../core/errors.ts'
import { withInvocation } from '../invocation.ts'
import { commandTask, moduleTask, runAdHoc } from './ad-hoc.ts'
import { limited, takeFile, takeStack } from './host-choice.ts'
import { runCommandOn } from './stack-command.ts'
import { type ReachFlags, stackLogins } from './stack-logins.ts'

interface ExecFlags extends ReachFlags {
  readonly 'module-name'?: string | undefined
  readonly args?: string | undefined
}

const ONLY_FOR_MODULES = ['check', 'diff', 'with-ansible'] as const
/** These need an inventory's variables. */
const FOR_THE_ENGINE = [
  'inventory',
  'extra-vars',
  'connection',
  'vault-password-file',
  'vault-id',
  'ask-vault-pass',
] as const

/** `afterDashes` holds the words after `--`. Without them, the command is what follows the pattern, or stands alone. */
export function exec(words: readonly string[], afterDashes: readonly string[], given: ExecFlags) {
  const isModule = given['module-name'] !== undefined || given.args !== undefined
  const needsEngine = isModule || FOR_THE_ENGINE.some((flag) => given[flag])
  const adHoc = needsEngine ? (isModule ? 'module' : 'command') : undefined
  const flags = { ...given, adHoc, follow: given.follow || adHoc === 'command' } as const
  return withInvocation(flags, async (invocation) => {
    const [file, rest] = (needsEngine ? takeStack : takeFile)(words, flags)
    const standsAlone = !isModule && rest.length === 1 && afterDashes.length === 0
    const [pattern = 'all', ...more] = standsAlone ? ['all', ...rest] : rest
    const command = [...more, ...afterDashes].join(' ')
    if (isModule && command) {
      throw new MusterError(`-m and -a take no command beside them: ${command}`, {
        hint: 'Put all of the arguments in one quoted -a.',
      })
    }
    if (!isModule && !command)
      throw new MusterError('which command?', { hint: 'For example: muster exec stack.yml web -- uptime' })
    const idle = ONLY_FOR_MODULES.find((flag) => flags[flag] && !isModule)
    if (idle) throw new MusterError(`--${idle} is for a module`, { hint: 'Give one with -m.' })

    const ofStack = !needsEngine || file !== undefined || flags.stack !== undefined
    const logins = ofStack ? await stackLogins(file, flags, invocation) : undefined
    const running =
      logins && !needsEngine
        ? runCommandOn(limited(logins, pattern, flags.limit), command, logins, flags, invocation)
        : runAdHoc(
            isModule ? moduleTask(flags['module-name'], flags.args) : commandTask(command),
            pattern,
            logins,
            flags,
            invocation,
          )
    return running.finally(logins?.recorded)
  })
}
