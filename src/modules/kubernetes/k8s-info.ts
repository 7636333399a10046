import { MusterError } from '../../core/errors.ts'
import { defineModule } from '../sdk/module.ts'
import { accessParams, queryParams } from './params.ts'

export const k8sInfo = defineModule({
  name: 'k8s_info',
  aliases: ['k8s_facts'],
  defaultsGroup: 'k8s',
  collections: ['kubernetes.core', 'community.kubernetes', 'ansible.builtin'],
  summary: 'List Kubernetes objects of any kind.',
  notes: [
    'It runs on the controller only: use `delegate_to: localhost` in a play for other hosts.',
    'A request that the server refuses fails the task; only "not found" gives an empty list.',
  ],
  params: { ...queryParams, ...accessParams },

  async run(args, task) {
    if (task.connection.settings.transport !== 'local') {
      throw new MusterError('k8s_info runs only on the controller', { hint: 'Add `delegate_to: localhost`.' })
    }
    const { describe } = await import('./describe.ts')
    return { fields: { changed: false, ...(await describe(args, task)) } }
  },
})
