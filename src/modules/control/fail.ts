import { defineModule } from '../module.ts'
import { anything } from '../params.ts'

export const fail = defineModule({
  name: 'fail',
  summary: 'Fail with a message.',
  params: { msg: anything().default('Failed as requested from task') },
  run: ({ msg }) => ({ fields: { failed: true, msg } }),
})
