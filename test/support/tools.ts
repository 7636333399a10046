// Real programs for the tests, fetched into a cache folder. Nothing is installed, and no service is touched.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { download } from './tools/apt.ts'
import { cached, findProgram, outputOf, SYSTEM_PATH, Unavailable } from './tools/cache.ts'

export { findProgram, Unavailable }

export interface Programs {
  /** The full path of one of them. */
  path(name: string): string
  /** What they need in their environment. */
  env: Record<string, string>
}

/**
 * What `fetch` gives, or a loud skip where it cannot be had. Under CI=true it fails instead.
 *
 *     const etcd = await unlessUnavailable('etcd', () => condaPrograms('etcd'))
 *     describe.skipIf(!etcd)(...)
 */
export async function unlessUnavailable<T>(what: string, fetch: () => Promise<T>): Promise<T | undefined> {
  try {
    return await fetch()
  } catch (cause) {
    if (process.env.CI === 'true') throw new Error(`CI needs ${what}: ${cause.message}`, { cause })
    process.stderr.write(`\n*** SKIPPING the tests that need ${what}: ${cause.message}\n\n`)
    return undefined
  }
}

/** For a program that must be the machine's own: a loud skip where it is missing, a failure under CI=true. */
export async function hasProgram(name: string) {
  return (await unlessUnavailable(`the ${name} program`, async () => programsIn([]).path(name))) !== undefined
}

function programsIn(folders: string[], env: Record<string, string> = {}): Programs {
  const PATH = [...folders, SYSTEM_PATH].join(':')
  return {
    env: { ...env, PATH },
    path(name) {
      const file = findProgram(name, PATH)
      if (!file) throw new Unavailable(`there is no ${name} in ${PATH}`)
      return file
    },
  }
}

/** Programs from Debian packages, to run on this machine. Those that it already has are used as they are. */
export async function debianPrograms(...packages: string[]): Promise<Programs> {
  const statuses = await outputOf('dpkg-query', ['-Wf', '${Package} ${db:Status-Status}\n']).catch(() => '')
  const missing = packages.filter((name) => !statuses.split('\n').includes(`${name} installed`)).sort()
  if (missing.length === 0) return programsIn([])
  const root = await cached('debian', missing, async (folder) => {
    for (const file of await download(missing, join(folder, 'debs'))) await outputOf('dpkg', ['-x', file, folder])
    rmSync(join(folder, 'debs'), { recursive: true })
  })
  const present = (...folders: string[]) => folders.map((folder) => join(root, folder)).filter(existsSync)
  const libraries = present('usr/lib', 'lib').flatMap((folder) => [
    folder,
    ...readdirSync(folder).flatMap((name) => (name.includes('-linux-') ? [join(folder, name)] : [])),
  ])
  const env = libraries.length > 0 ? { LD_LIBRARY_PATH: libraries.join(':') } : {}
  return programsIn(present('usr/bin', 'usr/sbin', 'bin', 'sbin'), env)
}

/** Runs `conda create` for `folder`/env. The packages are unpacked under the folder that it gives. */
async function condaCreate(folder: string, args: string[]) {
  const conda = ['micromamba', 'mamba', 'conda'].find((name) => findProgram(name))
  if (!conda) throw new Unavailable('this machine has no micromamba, mamba or conda')
  const channel = ['--override-channels', '--channel', 'conda-forge']
  const CONDA_PKGS_DIRS = join(folder, 'downloads')
  await outputOf(conda, ['create', '--yes', '--quiet', '--prefix', join(folder, 'env'), ...channel, ...args], {
    CONDA_PKGS_DIRS,
  })
  return CONDA_PKGS_DIRS
}

/** Programs from conda-forge, such as `condaPrograms('etcd', 'kubernetes-server=1.34')`. */
export async function condaPrograms(...specs: string[]): Promise<Programs> {
  const folder = await cached('conda', specs.toSorted(), async (folder) => {
    rmSync(await condaCreate(folder, specs), { recursive: true, force: true })
  })
  return programsIn([join(folder, 'env/bin')])
}

/** A folder that holds only the given `paths` of a conda-forge package, which is not installed. */
export function condaFiles(spec: string, paths: string[]) {
  return cached('conda-files', [spec, paths], async (folder) => {
    const downloads = await condaCreate(folder, ['--download-only', '--no-deps', spec])
    // How deep a package is unpacked depends on the client.
    const unpacked = readdirSync(downloads, { recursive: true, encoding: 'utf8' })
    for (const path of paths) {
      const found = unpacked.find((each) => each.endsWith(`/${path}`))
      if (!found) throw new Error(`${spec} has no ${path}`)
      mkdirSync(dirname(join(folder, path)), { recursive: true })
      renameSync(join(downloads, found), join(folder, path))
    }
    rmSync(downloads, { recursive: true })
  })
}

/** Programs from PyPI, in a virtual environment of their own. */
async function pythonPrograms(...requirements: string[]): Promise<Programs> {
  const folder = await cached('python', requirements.toSorted(), async (folder) => {
    if (!findProgram('python3')) throw new Unavailable('this machine has no python3')
    await outputOf('python3', ['-m', 'venv', folder])
    await outputOf(join(folder, 'bin/pip'), ['install', '--quiet', ...requirements])
  })
  return programsIn([join(folder, 'bin')])
}

/** moto's `moto_server`: from conda-forge, or from PyPI where there is no conda. */
export const motoPrograms = () =>
  condaPrograms('python=3.12', 'moto=5.1.22', 'flask', 'flask-cors').catch((error) => {
    if (error instanceof Unavailable) return pythonPrograms('moto[ec2]==5.1.22', 'flask', 'flask-cors')
    throw error
  })
