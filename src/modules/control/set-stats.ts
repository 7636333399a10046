import { defineModule } from '../sdk/module.ts'
import { boolean, dictionary } from '../sdk/params.ts'
import { variableName } from './variable-name.ts'

export const setStats = defineModule({
  name: 'set_stats',
  summary: 'Keep figures for the whole run, or for each host.',
  notes: ['They follow the recap if `show_custom_stats` is set in `ansible.cfg`. `--json` always has them.'],
  params: {
    data: dictionary().default(new Map()),
    per_host: boolean().default(false),
    aggregate: boolean()
      .default(true)
      .describe('Add to an earlier value of the same type, or merge into a dictionary. Otherwise replace it.'),
  },

  run({ data, per_host, aggregate }) {
    for (const name of data.keys()) variableName(name)
    return { fields: { ansible_stats: { data, per_host, aggregate } } }
  },
})
