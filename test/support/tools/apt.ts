// The machine's own apt sources, read through lists and caches of our own, so that nothing on it changes.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { cached, findProgram, outputOf, Unavailable } from './cache.ts'

const configuration = (folder: string) => `
Dir::State::Lists "${folder}/lists";
Dir::Cache "${folder}";
Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";
Debug::NoLocking "true";
Acquire::Languages "none";
Acquire::Retries "3";
APT::Install-Recommends "false";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
`

export const ownSuite = () => /^VERSION_CODENAME=(.*)$/m.exec(readFileSync('/etc/os-release', 'utf8'))?.[1] ?? ''

/** With a `suite`, that release of Debian takes the place of the machine's sources. */
async function aptGet(suite: string | undefined, ...args: string[]) {
  if (!findProgram('apt-get')) throw new Unavailable('this machine has no apt')
  // Mirrors drop superseded packages, so lists are kept for a day.
  const folder = await cached('apt', [new Date().toISOString().slice(0, 10), suite], async (folder) => {
    mkdirSync(join(folder, 'lists/partial'), { recursive: true })
    if (suite) writeFileSync(join(folder, 'sources.list'), (await distributionSources(suite)).join('\n'))
    const sources = suite ? `Dir::Etc::SourceList "${folder}/sources.list";\nDir::Etc::SourceParts "-";\n` : ''
    writeFileSync(join(folder, 'apt.conf'), configuration(folder) + sources)
    // One broken third-party source must not matter. A missing package is reported when it is asked for.
    await outputOf('apt-get', ['-c', join(folder, 'apt.conf'), 'update']).catch((error) => {
      if (!readdirSync(join(folder, 'lists')).some((name) => name.includes('_Packages'))) throw error
    })
    if (!readdirSync(join(folder, 'lists')).some((name) => name.includes('_Packages'))) {
      throw new Unavailable('apt could not reach any of its sources')
    }
  })
  return outputOf('apt-get', ['-c', join(folder, 'apt.conf'), ...args])
}

/** Downloads packages, and whatever they need that is not installed under `root`. Gives the files. */
export async function download(packages: string[], into: string, root = '/', suite?: string) {
  mkdirSync(join(into, 'partial'), { recursive: true })
  const places = ['-o', `Dir::Cache::Archives=${into}`, '-o', `Dir::State::status=${join(root, 'var/lib/dpkg/status')}`]
  await aptGet(suite, ...places, 'install', '--download-only', '--yes', ...packages)
  return readdirSync(into)
    .filter((name) => name.endsWith('.deb'))
    .map((name) => join(into, name))
}

/** The distribution's own sources as `deb` lines, without third parties. With `suite`, the same mirror's for that release. */
export async function distributionSources(suite?: string) {
  const targets = await aptGet(
    undefined,
    'indextargets',
    '--format',
    '$(ORIGIN)|deb $(REPO_URI) $(RELEASE) $(COMPONENT)',
  )
  const lines = [...targets.matchAll(/^(?:Debian|Ubuntu)\|(.*)$/gm)].map(([, line]) => line)
  if (lines.length === 0) throw new Unavailable("none of this machine's apt sources is Debian's or Ubuntu's")
  if (!suite) return [...new Set(lines)]
  const mirror = new RegExp(`^Debian\\|deb (\\S+) ${ownSuite()} main$`, 'm').exec(targets)?.[1]
  return [`deb ${mirror ?? 'http://deb.debian.org/debian'} ${suite} main`]
}
