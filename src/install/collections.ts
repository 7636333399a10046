import { cpSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isFile, isFolder } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import type { Raw } from '../core/value.ts'
import { writtenText } from '../yaml/variables.ts'
import { cloneInto, refuseLinksOut, unpackInto } from './fetch.ts'
import { type Galaxy, orNone } from './galaxy.ts'
import { about, type InstallJob } from './job.ts'
import { COLLECTION_NAME, type Requirement, readCollection } from './requirements.ts'
import { foldersWithin } from './shelf.ts'
import { satisfies } from './versions.ts'

/** One version of a collection that could be installed. */
interface Candidate {
  readonly name: string
  readonly version: string
  readonly dependencies: Readonly<Record<string, string>>
  /** Brings it into a scratch folder. None if it is installed already. */
  readonly fetch: (() => Promise<string>) | undefined
}

interface Need extends Requirement {
  /** The collection that depends on it. */
  readonly by?: string | undefined
}

type Choice = ReadonlyMap<string, Candidate>

const MOST_TRIES = 2000

const manifestIn = (folder: string) => ['MANIFEST.json', 'galaxy.yml'].map((name) => join(folder, name)).find(isFile)
const placeOf = (name: string) => name.replace('.', '/')

function describe(folder: string, { read }: InstallJob): Omit<Candidate, 'fetch'> {
  const data = read(manifestIn(folder) ?? '')
  const at = (dict: Raw | undefined, key: string) => (dict instanceof Map ? dict.get(key) : undefined) ?? undefined
  const info = at(data, 'collection_info') ?? data
  const [namespace, own, version] = ['namespace', 'name', 'version'].map((key) => writtenText(at(info, key) ?? ''))
  const name = `${namespace}.${own}`
  if (!COLLECTION_NAME.test(name))
    throw new MusterError(`it calls itself "${name}", which is not the name of a collection`)
  const needs = at(info, 'dependencies')
  const pairs = needs instanceof Map ? [...needs].map((pair) => pair.map(writtenText)) : []
  return { name, version: version || '0.0.0', dependencies: Object.fromEntries(pairs) }
}

/** A repository or a folder may hold several. */
async function fetchDirectly({ kind, source, version }: Requirement, job: InstallJob): Promise<Candidate[]> {
  const fetched = job.shelf.scratchFolder()
  const [url = '', inner = ''] = kind === 'git' ? source.split('#') : []
  if (inner.split('/').includes('..')) throw new MusterError(`#${inner} leads out of the repository`)
  if (kind === 'git') await cloneInto(fetched, url, version, job.signal)
  else if (kind === 'archive') await unpackInto(fetched, { source }, job.web)
  else if (isFolder(source)) {
    const filter = (path: string) =>
      (basename(path) !== '.git' && !job.shelf.path.startsWith(`${path}/`)) || path === source
    cpSync(source, fetched, { recursive: true, verbatimSymlinks: true, filter })
  }
  const top = join(fetched, inner)
  if (inner) refuseLinksOut(fetched)
  const folders = isFolder(top) ? foldersWithin(top, (folder) => manifestIn(folder) !== undefined, 1) : []
  if (folders.length === 0) throw new MusterError('it has no galaxy.yml or MANIFEST.json, so it is no collection')
  return folders.map((folder) => ({ ...describe(folder, job), fetch: async () => folder }))
}

/** Stages the newest versions that fit each other, and gives a line to print for each. */
export async function stageCollections(asked: readonly Requirement[], job: InstallJob): Promise<string[]> {
  const answers = new Map<string, Promise<unknown>>()
  const once = <T>(key: string, ask: () => Promise<T>) =>
    (answers.get(key) ?? answers.set(key, ask()).get(key)) as Promise<T>
  let conflict: MusterError | undefined
  let tries = 0

  async function onGalaxy(server: Galaxy, name: string, version: string): Promise<Candidate> {
    const release = await once(`${server.url} ${name} ${version}`, () => server.collection(name, version))
    async function fetch() {
      const folder = job.shelf.scratchFolder()
      await unpackInto(folder, release, job.web)
      if (!manifestIn(folder) || describe(folder, job).name !== name)
        throw new MusterError(`${release.source} is not that collection`)
      return folder
    }
    return { name, version, dependencies: release.dependencies ?? {}, fetch }
  }

  /** What is installed comes first. Galaxy is asked only if that does not do. */
  async function* candidatesFor(need: Need, ranges: readonly (string | undefined)[]): AsyncGenerator<Candidate> {
    const fits = (version: string) => ranges.every((range) => satisfies(version, range))
    const folder = job.shelf.pathOf(placeOf(need.name))
    const refetches = job.refetches === 'all' || (job.refetches === 'asked' && !need.by)
    const installed = !refetches && manifestIn(folder) && describe(folder, job)
    if (installed && fits(installed.version)) yield { ...installed, name: need.name, fetch: undefined }
    for (const server of job.servers(need.server)) {
      const versions = await once(`${server.url} ${need.name}`, () =>
        server.collectionVersions(need.name).catch(orNone),
      )
      for (const version of versions?.filter(fits) ?? []) yield onGalaxy(server, need.name, version)
    }
  }

  const needsOf = ({ name, dependencies }: Candidate, { at }: Need): Need[] =>
    Object.entries(job.withDependencies ? dependencies : {}).map(([other, version]) => ({
      ...readCollection(
        new Map([
          ['name', other],
          ['version', version],
        ]),
        at,
      ),
      by: name,
    }))

  function noteConflict(need: Need, all: readonly Need[]): undefined {
    const wishes = all
      .filter(({ name }) => name === need.name)
      .map(({ version = 'any', by }) => `${version}${by ? ` for ${by}` : ''}`)
    conflict ??= new MusterError(`no version of ${need.name} was found that fits what is asked: ${wishes.join('; ')}`, {
      at: need.at,
    })
  }

  /** Goes through the needs in order, and backs up to an older version where a later need cannot be met. */
  async function choose(needs: readonly Need[], index: number, chosen: Choice): Promise<Choice | undefined> {
    const need = needs[index]
    if (!need) return chosen
    if (++tries > MOST_TRIES) throw conflict ?? new MusterError(`gave up after ${MOST_TRIES} collections and versions`)
    const withAlso = (some: readonly Candidate[]) =>
      choose(
        [...needs, ...some.flatMap((each) => needsOf(each, need))],
        index + 1,
        new Map([...chosen, ...some.map((each) => [each.name, each] as const)]),
      )
    if (need.kind !== 'galaxy') {
      const found = await once(`${need.source} ${need.version}`, () => about(need, () => fetchDirectly(need, job)))
      return withAlso(found.filter(({ name }) => !chosen.has(name)))
    }
    const taken = chosen.get(need.name)
    if (taken) return satisfies(taken.version, need.version) ? withAlso([]) : noteConflict(need, needs)
    const candidates = candidatesFor(
      need,
      needs.filter(({ name }) => name === need.name).map(({ version }) => version),
    )
    for (;;) {
      const { done, value } = await about(need, () => candidates.next())
      if (done) return noteConflict(need, needs)
      const choice = await withAlso([value])
      if (choice) return choice
    }
  }

  const directFirst = asked.toSorted((a, b) => Number(a.kind === 'galaxy') - Number(b.kind === 'galaxy'))
  const choice = await choose(directFirst, 0, new Map())
  if (!choice) throw conflict
  const lines: string[] = []
  for (const { name, version, fetch } of choice.values()) {
    const at = asked.find((each) => each.name === name)?.at
    if (fetch) await about({ name, at }, async () => job.shelf.stage(placeOf(name), await fetch()))
    lines.push(
      fetch
        ? `Installed ${name} ${version} in ${job.shelf.pathOf(placeOf(name))}`
        : `${name} ${version} is installed already`,
    )
  }
  return lines
}
