import { consoleOf } from '../../aws/ec2/console.ts'
import { EXIT } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { withInvocation } from '../invocation.ts'
import { oneHostOf } from './host-choice.ts'
import type { ReachFlags } from './stack-logins.ts'

export const showConsole = (words: readonly string[], flags: ReachFlags) =>
  withInvocation(flags, async (invocation) => {
    const { host } = await oneHostOf(words, flags, invocation)
    const message = (await consoleOf(host.ec2, host.id)).trimEnd()
    const none = warningEvent(
      `EC2 has no console output for ${host.name} yet`,
      'It can take a few minutes after a boot.',
    )
    invocation.emit(message ? { type: 'notice', message } : none)
    return EXIT.done
  })
