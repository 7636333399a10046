import { TaskFailure, Unreachable } from '../../core/errors.ts'
import { sleep } from '../../core/sleep.ts'
import { secondsSince } from '../host/commands/clock.ts'
import { defineModule } from '../sdk/module.ts'
import { number } from '../sdk/params.ts'

export const waitForConnection = defineModule({
  name: 'wait_for_connection',
  summary: 'Wait until a command runs on the host, and on a fresh instance until cloud-init has finished.',
  needsHost: 'connection',
  leavesHostAlone: true,
  notes: ['While the port is closed it polls five times a second, so `sleep` is only the longest pause.'],
  params: {
    timeout: number().default(600),
    connect_timeout: number().default(5),
    delay: number().default(0),
    sleep: number().default(1),
  },
  overlap: (_, { connection }) => connection.settings.host,

  async run(args, { check, connection, signal, waiting }) {
    if (check) return { fields: { skipped: true } }
    const started = Date.now()

    await sleep(args.delay * 1000, signal)
    try {
      await connection.waitUntilReady({
        timeoutSeconds: args.timeout,
        connectTimeoutSeconds: args.connect_timeout,
        sleepSeconds: args.sleep,
        signal,
        onProgress: waiting,
      })
    } catch (error) {
      // Ansible fails this task, and playbooks count on that in `rescue` and `ignore_errors`.
      if (error instanceof Unreachable) {
        throw new TaskFailure(error.message, { elapsed: secondsSince(started) }, { hint: error.hint })
      }
      throw error
    }
    return { fields: { elapsed: secondsSince(started) } }
  },
})
