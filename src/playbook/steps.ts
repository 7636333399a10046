import { MusterError } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { writtenText } from '../yaml/variables.ts'
import { directiveOf, takeAction } from './action.ts'
import { attempt, type Context, knowing, readEach, refuseLeftovers } from './context.ts'
import { Entry, type Field, leavesOf, listOf, textOf } from './entry.ts'
import { importRole, importTasks, includeLater, oldInclude } from './includes.ts'
import { takeLoop } from './loop.ts'
import { type Block, FREE_FORM, META_ACTIONS, type Meta, type Step, type Task } from './model.ts'
import { rewriteTask } from './old-forms.ts'
import { readConditions, readSettings, settingsOf } from './settings.ts'

export function readSteps(field: Field | undefined, context: Context): Step[] {
  return readEach(context, attempt(context, () => listOf(field)) ?? [], (item) => readStep(item, context))
}

function readStep(field: Field, context: Context): Step {
  const entry = new Entry(field, 'a task')
  rewriteTask(entry, context)
  if (['block', 'rescue', 'always'].some((part) => entry.peek(part))) return readBlock(entry, context)
  if (entry.peek('hosts') && ['tasks', 'roles'].some((key) => entry.peek(key))) {
    const hint = 'A file of plays is brought in with import_playbook, at the top level of a playbook.'
    throw new MusterError('this is a play, where a task is expected', { at: entry.at, hint })
  }
  const task = readTask(entry, context)
  const directive = directiveOf(task.action.module)
  if (directive) warnOfIdleKeywords(directive, entry, context)
  switch (directive) {
    case 'import_tasks':
      return importTasks(task, context)
    case 'import_role':
      return importRole(task, context)
    case 'include_tasks':
      return includeLater('tasks', task, context)
    case 'include_role':
      return includeLater('role', task, context)
    case 'include':
      return oldInclude(task, entry, context)
    case 'meta':
      return readMeta(task, context)
    default:
      return task
  }
}

/** Ansible takes these keywords on an import or include, but does not hand them to its tasks. */
function warnOfIdleKeywords(directive: string, { positions }: Entry, context: Context): void {
  const onImports = directive.startsWith('import_') ? ['register', 'listen'] : []
  for (const name of ['changed_when', 'failed_when', 'until', 'retries', 'delay', 'async', 'poll', ...onImports]) {
    const at = positions.get(name)
    const hint = 'Put it on the tasks that need it.'
    if (at) context.report({ severity: 'warning', message: `${name} has no effect on ${directive}`, at, hint })
  }
}

function readBlock(entry: Entry, context: Context): Block {
  const settings = readSettings(entry, 'step', context)
  const inside = knowing(context, () => settings.vars)
  if (!entry.peek('block')) {
    const hint = 'Put rescue and always at the same indentation as their block, without a dash.'
    context.report({ severity: 'error', message: 'rescue and always need a block', at: entry.at, hint })
  }
  const [body = [], rescue = [], always = []] = ['block', 'rescue', 'always'].map((part) =>
    readSteps(entry.take(part), inside),
  )
  refuseLeftovers(entry, 'block', context, (name) =>
    /^(?:loop|until|with_.*)$/.test(name)
      ? 'A block cannot repeat. Move its tasks to a file and loop over include_tasks.'
      : undefined,
  )
  return { kind: 'block', ...settings, body, rescue, always }
}

function readTask(entry: Entry, context: Context): Task {
  const local = entry.peek('local_action')
  if (local) entry.put({ ...local, name: 'delegate_to', value: 'localhost' })
  const register = entry.take('register')
  return {
    kind: 'task',
    ...readSettings(entry, 'step', context),
    loop: attempt(context, () => takeLoop(entry, context)),
    register: register && textOf(register),
    until: readConditions(entry.take('until'), context),
    retries: entry.value('retries'),
    delay: entry.value('delay'),
    changedWhen: readConditions(entry.take('changed_when'), context),
    failedWhen: readConditions(entry.take('failed_when'), context),
    async: entry.value('async'),
    poll: entry.value('poll'),
    listen: context.origin.inHandlers ? leavesOf(entry.take('listen')).map(textOf) : [],
    action: takeAction(entry, context),
  }
}

function readMeta(task: Task, context: Context): Meta {
  const written = writtenText(task.action.args.get(FREE_FORM) ?? '').trim()
  const action = META_ACTIONS.find((known) => known === written)
  if (!action) {
    throw new MusterError(`unknown meta action "${written}"`, {
      at: task.action.argumentPositions.get(FREE_FORM) ?? task.action.at,
      hint: didYouMean(written, META_ACTIONS) ?? `The actions are: ${META_ACTIONS.join(', ')}.`,
    })
  }
  if (action === 'flush_handlers' && context.origin.inHandlers) {
    throw new MusterError('flush_handlers cannot be a handler', { at: task.action.at })
  }
  if (task.loop) context.report({ severity: 'warning', message: 'a loop on meta has no effect', at: task.loop.at })
  return { kind: 'meta', ...settingsOf(task), listen: task.listen, action }
}
