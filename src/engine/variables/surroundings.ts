import { join, resolve } from 'node:path'
import type { Surroundings } from '../../jinja/scope.ts'
import type { RunSurroundings } from '../../modules/sdk/module.ts'
import { toText } from '../../python/text.ts'
import type { Frame } from '../plays/frame.ts'
import type { Stage } from '../plays/stage.ts'
import { hostQueries } from './host-queries.ts'

/** Where a step's files are looked for: its roles from the inside out, its own folder, then the play's. */
export function searchFolders({ play }: Stage, frame: Frame): string[] {
  return [...new Set([...frame.roles.map((role) => role.folder).reverse(), resolve(frame.folder), play.folder])]
}

const known = new WeakMap<Frame, RunSurroundings>()

export function surroundingsOf(stage: Stage, frame: Frame): Surroundings {
  const { run, play } = stage
  const surroundings: RunSurroundings = known.get(frame) ?? {
    library: run.registry.library,
    baseFolder: play.folder,
    searchPath: (kind) => searchFolders(stage, frame).flatMap((folder) => [join(folder, kind), folder]),
    readFile: (path) => run.files.bytes(path),
    readOnly: run.options.planning,
    isOldPlaybook: run.loader.isOld,
    functions: hostQueries(stage),
    lookups: new Map([['inventory_hostnames', (terms) => run.inventory.match(terms.flat().map(toText)).hosts]]),
    warn: run.warn,
    cloud: run.cloud,
  }
  known.set(frame, surroundings)
  return surroundings
}
