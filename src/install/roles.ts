import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { parse, stringify } from 'yaml'
import { allSettled } from '../core/all-settled.ts'
import { isFile, isFolder, isLink } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import { warningEvent } from '../core/events.ts'
import type { Raw } from '../core/value.ts'
import { cloneInto, unpackInto } from './fetch.ts'
import { orNone } from './galaxy.ts'
import { about, type InstallJob } from './job.ts'
import { type Requirement, readRole } from './requirements.ts'
import { foldersWithin } from './shelf.ts'

/** Where ansible-galaxy keeps it too, so that each knows what the other installed. */
const RECORD = 'meta/.galaxy_install_info'
const MOST_AT_ONCE = 4
const MOST_ROLES = 1000

const isRole = (folder: string) =>
  ['tasks', 'meta', 'defaults', 'vars', 'handlers', 'library'].some((part) => isFolder(join(folder, part)))

/** None for a role that no installer put there. */
function installedVersion(folder: string): string | undefined {
  const file = join(folder, RECORD)
  return isFile(file)
    ? (parse(readFileSync(file, 'utf8'), { schema: 'failsafe', logLevel: 'silent' })?.version ?? '')
    : undefined
}

/** Stages the roles and all that they depend on, and gives a line to print for each. */
export async function stageRoles(asked: readonly Requirement[], job: InstallJob): Promise<string[]> {
  const chosen = new Map<string, Requirement>()
  const lines: string[] = []
  const limit = pLimit(MOST_AT_ONCE)
  // Level by level, so that what the user asked for wins over what a role depends on.
  for (let level = asked; level.length > 0; ) {
    const due = level.filter((role) => {
      const first = chosen.get(role.name)
      if (!first) return chosen.set(role.name, role)
      if (role.version && role.version !== first.version) {
        job.emit(
          warningEvent(
            `${role.name} is also asked for at version ${role.version}, and stays at ${first.version ?? 'its newest'}`,
          ),
        )
      }
      return false
    })
    if (chosen.size > MOST_ROLES) throw new MusterError(`gave up after ${MOST_ROLES} roles and dependencies`)
    const refetches = job.refetches === 'all' || (job.refetches === 'asked' && level === asked)
    const staged = await allSettled(due.map((role) => limit(() => about(role, () => stageRole(role, refetches, job)))))
    lines.push(...staged.map(({ line }) => line))
    level = staged.flatMap(({ dependencies }) => dependencies)
  }
  return lines
}

async function stageRole(role: Requirement, refetches: boolean, job: InstallJob) {
  const { shelf, withDependencies } = job
  const target = shelf.pathOf(role.name)
  const done = (folder: string, line: string) => ({
    line,
    dependencies: withDependencies ? dependenciesOf(folder, role, job) : [],
  })
  if (!refetches && (isFolder(target) || isLink(target))) {
    const version = installedVersion(target)
    if (!role.version || role.version === version)
      return done(target, `${role.name}${version ? ` ${version}` : ''} is installed already`)
    // It may have been changed since, so only a flag replaces it.
    job.emit(
      warningEvent(
        `${role.name} stays ${version ? `at ${version}` : 'as it is'}, though ${role.version} is asked for`,
        'Add --force to replace it.',
      ),
    )
    return done(target, `${role.name} is left as it is`)
  }
  const fetched = shelf.scratchFolder()
  const version = await fetchRole(role, fetched, job)
  const [folder] = foldersWithin(fetched, isRole, role.kind === 'git' ? 0 : 1)
  if (!folder) throw new MusterError('it has no tasks, meta or defaults folder, so it is no role')
  shelf.stage(role.name, folder)
  mkdirSync(join(folder, 'meta'), { recursive: true })
  rmSync(join(folder, RECORD), { force: true })
  writeFileSync(
    join(folder, RECORD),
    stringify(
      { install_date: new Date().toUTCString(), version: version ?? '' },
      { defaultStringType: 'QUOTE_SINGLE', defaultKeyType: 'PLAIN' },
    ),
  )
  return done(folder, `Installed ${role.name}${version ? ` ${version}` : ''} in ${target}`)
}

/** Gives the version that it got. */
async function fetchRole({ kind, source, version }: Requirement, folder: string, job: InstallJob) {
  if (kind === 'git') await cloneInto(folder, source, version, job.signal)
  if (kind === 'archive') await unpackInto(folder, { source }, job.web)
  if (kind !== 'galaxy') return version
  if (!/^[\w-]+\.[\w.-]+$/.test(source)) {
    throw new MusterError('Galaxy knows a role as OWNER.NAME', {
      hint: 'Or give it a "src" that is a git repository or an archive.',
    })
  }
  for (const server of job.servers()) {
    const release = await server.role(source, version).catch(orNone)
    if (!release) continue
    await unpackInto(folder, release, job.web)
    return release.version
  }
  throw new MusterError(
    `${job
      .servers()
      .map(({ url }) => url)
      .join(' or ')} has no role ${source}`,
  )
}

/** A plain name is a role of the user's own, and one with two dots is a collection's. Neither can be fetched. */
function dependenciesOf(folder: string, { at }: Requirement, { read }: InstallJob): Requirement[] {
  function listIn(stem: string, key: string): Raw[] {
    const file = ['.yml', '.yaml'].map((ending) => join(folder, 'meta', stem + ending)).find(isFile)
    const data = file && read(file)
    const list = data instanceof Map ? data.get(key) : data
    return Array.isArray(list) ? list : []
  }
  return [...listIn('main', 'dependencies'), ...listIn('requirements', 'roles')]
    .map((entry) => readRole(entry, at, true))
    .filter(({ kind, source }) => kind !== 'galaxy' || /^[\w-]+\.[\w-]+$/.test(source))
}
