import { MusterError } from '../core/errors.ts'
import { attempt, type Context, refuseLeftovers } from './context.ts'
import { Entry } from './entry.ts'
import type { Loop } from './model.ts'
import { rewriteLoopSource } from './old-forms.ts'
import { readConditions } from './settings.ts'

export function takeLoop(entry: Entry, context: Context): Loop | undefined {
  const plain = entry.take('loop')
  const lookups = entry.left().filter(({ name }) => name.startsWith('with_'))
  for (const { name } of lookups) entry.remove(name)
  const control = takeControl(entry, context)
  const [field, second] = plain ? [plain, ...lookups] : lookups
  if (!field) return undefined
  if (second) {
    const hint = 'Combine the lists with the product filter, or loop over an include_tasks.'
    throw new MusterError(`two loops in one task: ${field.name} and ${second.name}`, { at: second.keyAt, hint })
  }
  if (field === plain) return { at: field.at, source: field.value, ...control }
  if (field.value === null) throw new MusterError(`${field.name} has nothing to loop over`, { at: field.keyAt })
  const lookup = field.name.slice('with_'.length)
  return { at: field.at, lookup, lookupAt: field.keyAt, ...rewriteLoopSource(lookup, field, context), ...control }
}

function takeControl(task: Entry, context: Context) {
  const field = task.take('loop_control')
  const entry = field && attempt(context, () => new Entry(field, 'loop_control'))
  if (!entry) return { breakWhen: [] }
  const control = {
    variable: entry.value('loop_var'),
    indexVariable: entry.value('index_var'),
    label: entry.value('label'),
    pause: entry.value('pause'),
    extended: entry.value('extended'),
    extendedAllItems: entry.value('extended_allitems'),
    breakWhen: readConditions(entry.take('break_when'), context),
  }
  refuseLeftovers(entry, 'loop_control', context)
  return control
}
