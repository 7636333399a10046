import { dirname, resolve } from 'node:path'
import { expandPath } from '../config/config-file.ts'
import { withoutBuiltin } from '../core/builtin-names.ts'
import { MusterError, type Position } from '../core/errors.ts'
import type { Raw } from '../core/value.ts'
import { parseKeyValues } from '../words/key-value.ts'
import { writtenText } from '../yaml/variables.ts'
import { playbooksInCollections } from './collections.ts'
import { type Context, knowing, readEach, refuseLeftovers } from './context.ts'
import { Entry, type Field, listOf, textOf } from './entry.ts'
import { descend, firstFile, openFile, staticName } from './imports.ts'
import type { Play } from './model.ts'
import { oldForm } from './old-forms.ts'
import { readPlay } from './play.ts'
import { readConditions, readSettings, readTags } from './settings.ts'

/** The plays of a file and of those that it imports. */
export function readPlaybook(file: string, outer: Context, source: { at?: Position; document?: Raw } = {}): Play[] {
  const origin = { ...outer.origin, playFolder: dirname(resolve(file)) }
  const entered = descend({ ...outer, origin }, resolve(file), source.at)
  for (const problem of outer.addPlugins?.(origin.playFolder) ?? []) outer.report(problem)
  const { field, inside } = openFile(file, 'a playbook', entered, source.document)
  const items = listOf(field)
  if (items.length === 0) throw new MusterError('this playbook has no plays', { at: field.at })
  return readEach(inside, items, (item) => {
    const entry = new Entry(item, 'a play')
    const imported = entry.left().find(({ name }) => ['import_playbook', 'include'].includes(withoutBuiltin(name)))
    return imported ? importPlaybook(imported, entry, inside) : readPlay(entry, inside)
  })
}

function importPlaybook(field: Field, entry: Entry, context: Context): Play[] {
  entry.remove(field.name)
  const old = withoutBuiltin(field.name) === 'include'
  if (old) oldForm('include: in a list of plays', field.keyAt, context)
  const { pairs, rest } = parseKeyValues(field.value === null ? '' : textOf(field), { at: field.at })
  if (rest === undefined) throw new MusterError(`${field.name} names no file`, { at: field.keyAt })
  if (!old && pairs.size > 0) oldForm('key=value after a file name', field.at, context)
  const inline = new Entry({ value: pairs, at: field.at }, field.name)
  const when = readConditions(entry.take('when'), context)
  const settings = readSettings(entry, 'play', context)
  const tags = [...settings.tags, ...readTags(inline.take('tags'), context)]
  for (const name of Object.keys(settings.keywords)) {
    const at = entry.positions.get(name)
    const message = `${name} has no effect on an imported playbook`
    context.report({ severity: 'warning', message, at, hint: 'Set it on the plays in that file.' })
  }
  if (!old) refuseLeftovers(entry, 'import_playbook', context)
  // `size={{ size }}` hands on what the imported plays see anyway.
  const isItself = ({ name, value }: Field) => old && writtenText(value).replace(/\s/g, '') === `{{${name}}}`
  const given = [...entry.left(), ...inline.left()]
    .filter((each) => !isItself(each))
    .map(({ name, value }) => [name, value] as const)
  const vars = new Map([...given, ...settings.vars])

  const inside = knowing(context, () => vars)
  const name = staticName(rest, inside).trim()
  const beside = expandPath(name, context.origin.playFolder, process.env)
  const file = firstFile(name, [beside, ...playbooksInCollections(name, context)], field.at)
  return readPlaybook(file, inside, { at: field.at }).map((play) => ({
    ...play,
    vars: new Map([...play.vars, ...vars]),
    when: [...when, ...play.when],
    tags: [...tags, ...play.tags],
  }))
}
