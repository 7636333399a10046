import { readdirSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative } from 'node:path'
import { isFile } from '../../core/disk.ts'
import { ANY, guesserOn, isExact, OVERRIDE, VERSION } from './guesses.ts'
import { namesOtherSystem, type System } from './systems.ts'
import type { Whereabouts } from './whereabouts.ts'

export type Guessing = (guesser: ReturnType<typeof guesserOn>) => string[]

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !/^\.|~$/.test(name))
  } catch {
    // The run will say so, if it needs anything in there.
    return []
  }
}

/** The paths on disk that a guess may stand for. Those with no mark in them are given whether they exist or not. */
export function pathsMatching(guess: string): string[] {
  if (isExact(guess)) return [guess]
  const name = basename(guess)
  const folders = pathsMatching(dirname(guess))
  if (isExact(name)) return folders.map((folder) => join(folder, name))
  const source = name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll(VERSION, '\\d[\\d.]*')
  const pattern = new RegExp(`^${source.replace(new RegExp(`[${ANY}${OVERRIDE}]+`, 'g'), '.*')}$`)
  return folders.flatMap((folder) => namesIn(folder).flatMap((each) => (pattern.test(each) ? join(folder, each) : [])))
}

/** It would match every file of its folder. */
export const saysNothing = (guess: string): boolean => !/[A-Za-z\d]/.test(guess.replace(/\.(ya?ml|j2)$/, ''))

/** Each name that may be meant, with the systems on which it may be. */
export function guessesBySystem(guessing: Guessing, where: Whereabouts): Map<string, System[]> {
  const found = new Map<string, System[]>()
  for (const system of where.systems) {
    for (const guess of guessing(guesserOn(system, where))) found.set(guess, [...(found.get(guess) ?? []), system])
  }
  return found
}

/** The files that a name may stand for, under `kind` or beside `from`, without other systems' files. */
export function guessedFiles(guessing: Guessing, kind: string, from: string, where: Whereabouts) {
  const { role, play } = where
  const home = role?.folder ?? play.folder
  const near = [join(home, kind), dirname(from), home]
  const files = new Map<string, System[]>()
  for (const [guess, systems] of guessesBySystem(guessing, where)) {
    // Any of a role's files may be meant, but not any file of a whole project.
    if (saysNothing(guess) && (!role || guess.includes(OVERRIDE))) continue
    const far = isExact(guess) ? [join(play.folder, kind), play.folder] : []
    const folders = saysNothing(guess) ? near.slice(0, 1) : [...near, ...far]
    const matches = (isAbsolute(guess) ? [guess] : folders.map((folder) => join(folder, guess)))
      .filter((path) => isExact(path) || path.startsWith(home) || path.startsWith(play.folder))
      .map((path) => pathsMatching(path).filter(isFile))
    for (const file of matches.find((some) => some.length > 0) ?? []) {
      if (!namesOtherSystem(relative(home, file))) files.set(file, [...(files.get(file) ?? []), ...systems])
    }
  }
  return [...files].map(([file, systems]) => ({
    file,
    systems: where.systems.filter((each) => systems.includes(each)),
  }))
}
