import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'muster-test-tools')
export const SYSTEM_PATH = `${process.env.PATH}:/usr/sbin:/sbin`

/** Something that the tests need cannot be had on this machine. */
export class Unavailable extends Error {}

export const findProgram = (name: string, path = SYSTEM_PATH) =>
  path
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file))

/** Runs a program to its end and gives what it printed. */
export function outputOf(program: string, args: string[], env: Record<string, string> = {}) {
  const options = { env: { ...process.env, PATH: SYSTEM_PATH, LC_ALL: 'C', ...env }, maxBuffer: 1 << 26 }
  return new Promise<string>((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      error
        ? reject(new Error(`${program} failed: ${(stdout + stderr).slice(-3000) || error.message}`))
        : resolve(stdout),
    ).stdin?.end()
  })
}

/** The cache folder for a recipe. One process fills it, once, while the others wait. */
export async function cached(name: string, recipe: unknown, fill: (folder: string) => Promise<unknown>) {
  const folder = join(
    CACHE,
    `${name}-${createHash('sha256').update(JSON.stringify(recipe)).digest('hex').slice(0, 10)}`,
  )
  const [done, lock] = [`${folder}.done`, `${folder}.lock`]
  if (existsSync(done)) return folder
  mkdirSync(CACHE, { recursive: true })
  while (!takeLock(lock)) await sleep(250)
  try {
    if (existsSync(done)) return folder
    rmSync(folder, { recursive: true, force: true })
    mkdirSync(folder)
    await fill(folder)
    writeFileSync(done, JSON.stringify(recipe))
    return folder
  } finally {
    rmSync(lock, { force: true })
  }
}

/** A link is made in one step, and its target names the holder. */
function takeLock(lock: string) {
  try {
    symlinkSync(String(process.pid), lock)
    return true
  } catch (error) {
    if (error.code !== 'EEXIST') throw error
  }
  try {
    process.kill(Number(readlinkSync(lock)), 0)
  } catch (error) {
    if (error.code === 'ESRCH') rmSync(lock, { force: true })
  }
  return false
}
