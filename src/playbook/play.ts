import { join } from 'node:path'
import { expandPath } from '../config/config-file.ts'
import { isFile } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import { asNumber, type Raw, type Variables } from '../core/value.ts'
import { writtenText } from '../yaml/variables.ts'
import { attempt, type Context, knowing, readEach, refuseLeftovers } from './context.ts'
import { booleanOf, Entry, type Field, itemsOf, leavesOf, listOf, textOf, wrongKind } from './entry.ts'
import { staticName } from './imports.ts'
import type { Play, Prompt } from './model.ts'
import { rewritePlay } from './old-forms.ts'
import { readRoleUse } from './role.ts'
import { readSettings } from './settings.ts'
import { readSteps } from './steps.ts'

export function readPlay(entry: Entry, outer: Context): Play {
  rewritePlay(entry, outer)
  const collections = itemsOf(entry.peek('collections')).map(({ value }) => writtenText(value))
  const settings = readSettings(entry, 'play', outer)
  const varsFiles = itemsOf(entry.take('vars_files')).flatMap(({ value }) => (value === null ? [] : [value]))
  // The variables of an import_playbook, which `outer` knows, win over the play's own.
  const own = {
    ...outer,
    origin: { ...outer.origin, collections, known: [() => settings.vars, ...outer.origin.known] },
  }
  const context = knowing(own, () => readableVarsFiles(varsFiles, own))
  const steps = (key: string) => readSteps(entry.take(key), context)
  const gathering = ['gather_subset', 'gather_timeout', 'fact_path'].flatMap((key) => entry.take(key) ?? [])
  const play: Play = {
    ...settings,
    folder: context.origin.playFolder,
    hosts: attempt(context, () => takeHosts(entry)) ?? [],
    gatherFacts: entry.value('gather_facts'),
    gatherArguments: new Map(gathering.map(({ name, value }) => [name, value])),
    serial: entry.value('serial'),
    strategy: entry.value('strategy'),
    order: entry.value('order'),
    maxFailPercentage: entry.value('max_fail_percentage'),
    forceHandlers: entry.value('force_handlers'),
    varsFiles,
    prompts: readEach(context, itemsOf(entry.take('vars_prompt')), (item) => readPrompt(item, context)),
    preTasks: steps('pre_tasks'),
    roles: readEach(context, attempt(context, () => listOf(entry.take('roles'))) ?? [], (item) =>
      readRoleUse(item, context),
    ),
    tasks: steps('tasks'),
    postTasks: steps('post_tasks'),
    handlers: readSteps(entry.take('handlers'), { ...context, origin: { ...context.origin, inHandlers: true } }),
  }
  const argumentSpec = entry.take('validate_argspec')
  if (argumentSpec && argumentSpec.value !== false) {
    const hint = 'Check the variables with an assert task.'
    context.report({
      severity: 'error',
      message: 'muster does not support validate_argspec',
      at: argumentSpec.keyAt,
      hint,
    })
  }
  refuseLeftovers(entry, 'play', context, (name) => adviseOnPlayKey(name, context))
  return play
}

function adviseOnPlayKey(name: string, context: Context): string | undefined {
  if (context.modules(name)) return `${name} is a module. Tasks go in a list under "tasks:".`
  const forTasks = ['when', 'delegate_to', 'loop', 'with_items', 'register', 'notify'].includes(name)
  return forTasks ? `${name} belongs on a task.` : undefined
}

function takeHosts(entry: Entry): Raw {
  const hosts = entry.take('hosts')
  const patterns = leavesOf(hosts)
  if (!hosts || patterns.length === 0 || hosts.value === '') {
    throw new MusterError('this play has no hosts', { at: entry.at, hint: 'Add a line such as "hosts: all".' })
  }
  const odd = patterns.find(({ value }) => value instanceof Map)
  if (odd) throw wrongKind(odd, 'a host pattern or a list of them')
  return hosts.value
}

export const varsFileCandidates = (name: string, playFolder: string) => [
  ...new Set([join(playFolder, 'vars'), playFolder].map((base) => expandPath(name, base, process.env))),
]

/** Those of the play's `vars_files` that can be read before any host is known. The run reports on the others. */
function readableVarsFiles(varsFiles: readonly Raw[], context: Context): Variables {
  const { playFolder } = context.origin
  const variables = new Map<string, Raw>()
  const soFar = knowing({ ...context, report: () => {} }, () => variables)
  for (const choices of varsFiles) {
    const names = [choices].flat().flatMap((choice) => attempt(soFar, () => staticName(choice, soFar)) ?? [])
    const file = names.flatMap((name) => varsFileCandidates(name, playFolder)).find(isFile)
    const found = file === undefined ? undefined : attempt(soFar, () => context.files.variables(file))
    for (const [name, value] of found ?? []) variables.set(name, value)
  }
  return variables
}

function readPrompt(item: Field, context: Context): Prompt {
  const entry = new Entry(item, 'an item of vars_prompt')
  const text = (key: string) => itemsOf(entry.take(key)).map(textOf)[0]
  const name = text('name')
  if (name === undefined) throw new MusterError('this prompt has no name', { at: entry.at })
  const prompt = {
    at: entry.at,
    name,
    prompt: entry.value('prompt'),
    default: entry.value('default'),
    hidden: booleanOf(entry.take('private')) ?? true,
    confirm: booleanOf(entry.take('confirm')) ?? false,
    encrypt: text('encrypt'),
    salt: text('salt'),
    saltSize: asNumber(entry.value('salt_size')),
  }
  // What is typed is always taken as text.
  entry.take('unsafe')
  refuseLeftovers(entry, 'vars_prompt', context)
  return prompt
}
