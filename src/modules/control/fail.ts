import { defineModule } from '../sdk/module.ts'
import { anything } from '../sdk/params.ts'

export const fail = defineModule({
  name: 'fail',
  summary: 'Fail with a message.',
  params: { msg: anything().default('Failed as requested from task') },
  run: ({ msg }) => ({ fields: { failed: true, msg } }),
})
