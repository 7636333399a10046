import { basename, dirname, join, relative } from 'node:path'
import { isFile, isFolder } from '../../core/disk.ts'
import { type Dict, Template } from '../../core/value.ts'
import type { Loader } from '../../playbook/loader.ts'
import type { Include, Role, Step } from '../../playbook/model.ts'
import { writtenText } from '../../yaml/variables.ts'
import { unlessRefused } from '../unless-refused.ts'
import { guessedFiles, guessesBySystem, pathsMatching, saysNothing } from './guessed-files.ts'
import { isExact } from './guesses.ts'
import { namesOtherSystem, type System } from './systems.ts'
import type { Whereabouts } from './whereabouts.ts'

type OnSystems<T> = T & { readonly systems: readonly System[] }

/** A name that is written out tells what its condition is for, even where that cannot be read. */
const systemsFor = (name: string, { when }: Include, { systems }: Whereabouts) =>
  when.length > 0 && namesOtherSystem(name) ? [] : systems

/** What `include_tasks` may bring in. A file that cannot be read is left for the run to report. */
export function includedTasks(include: Include, where: Whereabouts, loader: Loader) {
  const { args, origin } = include
  const name = args.get('file') ?? ''
  const files =
    name instanceof Template
      ? guessedFiles((guess) => guess.ofRaw(name), origin.inHandlers ? 'handlers' : 'tasks', origin.file, where)
      : [{ file: writtenText(name), systems: systemsFor(writtenText(name), include, where) }]
  return files.flatMap(({ file, systems }): OnSystems<{ file: string; steps: Step[] }>[] => {
    const loaded = unlessRefused(() => loader.tasks(file, origin))
    return loaded ? [{ ...loaded, systems }] : []
  })
}

/** The names that one of `include_role`'s options may have. `matching` finds those that fit a guess. */
function choices(include: Include, option: string, where: Whereabouts, matching: (guess: string) => string[]) {
  const raw = include.args.get(option) ?? 'main'
  if (!(raw instanceof Template))
    return [{ name: writtenText(raw), systems: systemsFor(writtenText(raw), include, where) }]
  return [...guessesBySystem((guess) => guess.ofRaw(raw), where)].flatMap(([guess, systems]) => {
    const names = isExact(guess) ? [guess] : saysNothing(guess) ? [] : matching(guess)
    return names.filter((name) => !namesOtherSystem(basename(name))).map((name) => ({ name, systems }))
  })
}

/** What `include_role` may bring in. */
export function includedRoles(include: Include, where: Whereabouts, loader: Loader): OnSystems<{ role: Role }>[] {
  const literal = [...include.args].filter(([, value]) => !(value instanceof Template))
  const load = (name: string, ...more: [string, string][]) =>
    unlessRefused(() => loader.role(name, new Map([...literal, ...more]) as Dict, include.origin))
  const shelves = [join(where.play.folder, 'roles'), ...(where.role ? [dirname(where.role.folder)] : [])]
  const onShelves = (guess: string) => shelves.flatMap((shelf) => pathsMatching(join(shelf, guess))).filter(isFolder)

  return choices(include, 'name', where, onShelves).flatMap(({ name, systems }) => {
    const tasks = join(load(name)?.folder ?? '', 'tasks')
    const inTasks = (guess: string) =>
      [guess, `${guess}.yml`, `${guess}.yaml`]
        .flatMap((each) => pathsMatching(join(tasks, each)).filter(isFile))
        .map((file) => relative(tasks, file))
    return choices(include, 'tasks_from', { ...where, systems }, inTasks).flatMap((part) => {
      const role = include.args.has('tasks_from') ? load(name, ['tasks_from', part.name]) : load(name)
      return role ? [{ role, systems: part.systems }] : []
    })
  })
}
