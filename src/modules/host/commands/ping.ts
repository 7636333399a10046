import { sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { text } from '../../sdk/params.ts'
import { unchanged } from '../shared/decisions.ts'

export const ping = hostModule({
  name: 'ping',
  summary: 'Check that the host can be logged in to and runs commands.',
  params: { data: text().default('pong').describe('Returned as `ping`. `crash` fails the task.') },

  observe: (host) => host.output(sh`:`),

  decide({ data }) {
    if (data === 'crash') throw new TaskFailure('boom')
    return unchanged({ ping: data })
  },
})
