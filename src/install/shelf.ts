// The folder that roles or collections are installed in. All is fetched into a scratch folder inside it, and moved in at the end.
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { exists, isLink } from '../core/disk.ts'
import { MusterError, messageOf } from '../core/errors.ts'
import { refuseLinksOut } from './fetch.ts'

/** No part may lead upwards, or be hidden. */
const PLACE = /^[\p{L}\d_][\p{L}\p{M}\w.@+-]*(\/[\p{L}\d_][\p{L}\p{M}\w.@+-]*)*$/u

export class Shelf {
  readonly path: string
  #scratch: string | undefined
  #folders = 0
  readonly #staged = new Map<string, string>()

  constructor(path: string) {
    this.path = path
  }

  /** Where `place` is, or will be. */
  pathOf(place: string): string {
    if (!PLACE.test(place)) {
      throw new MusterError(`"${place}" cannot be the name of a folder here`, {
        hint: 'Give it a "name" of letters, digits, dots and dashes.',
      })
    }
    for (let above = dirname(place); above !== '.'; above = dirname(above)) {
      const isTaken = [...this.#staged.keys()].includes(above)
      if (isTaken || isLink(join(this.path, above)))
        throw new MusterError(`${place} would be written inside ${above}, which is ${isTaken ? 'a role' : 'a link'}`)
    }
    return join(this.path, place)
  }

  /** The path of a folder that does not exist yet. */
  scratchFolder(): string {
    try {
      mkdirSync(this.path, { recursive: true })
      this.#scratch ??= mkdtempSync(join(this.path, '.muster-install-'))
    } catch (cause) {
      throw new MusterError(`cannot write to ${this.path}: ${messageOf(cause)}`, {
        hint: 'Give another folder with -p.',
        cause,
      })
    }
    return join(this.#scratch, String(++this.#folders))
  }

  stage(place: string, folder: string): void {
    this.pathOf(place)
    refuseLinksOut(folder)
    this.#staged.set(place, folder)
  }

  moveIn(): void {
    for (const [place, folder] of this.#staged) {
      const target = this.pathOf(place)
      mkdirSync(dirname(target), { recursive: true })
      if (exists(target) || isLink(target)) renameSync(target, this.scratchFolder())
      renameSync(folder, target)
    }
  }

  tidy(): void {
    if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true })
  }
}

/** The first of a folder and those in it, down to `depth`, that are what is looked for. An archive often has one folder on top. */
export function foldersWithin(folder: string, isMeant: (folder: string) => boolean, depth: number): string[] {
  if (isMeant(folder)) return [folder]
  const inside = depth > 0 ? readdirSync(folder, { withFileTypes: true }).filter((each) => each.isDirectory()) : []
  return inside.flatMap(({ name }) => foldersWithin(join(folder, name), isMeant, depth - 1))
}
