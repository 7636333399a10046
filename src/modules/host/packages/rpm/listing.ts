import type { Fields } from '../../../../core/value.ts'
import { rowsOf, wordsOf } from '../../shared/program-output.ts'
import { ask, type Manager } from './manager.ts'

function parseListing(stdout: string): Fields[] {
  return stdout.split(/^(?=\w+ \w+$)/m).flatMap((section) => {
    const installed = section.startsWith('Installed')
    const rows = section.matchAll(/^(\S+)\.(\w+)\s+(?:(\d+):)?(\S+)-(\S+)\s+(\S+)/gm)
    return [...rows].map(([, name, arch, epoch = '0', version, release, repo]) => ({
      name,
      arch,
      epoch,
      version,
      release,
      repo: installed ? '@System' : repo,
      envra: `${epoch}:${name}-${version}-${release}.${arch}`,
      nevra: `${epoch}:${name}-${version}-${release}.${arch}`,
      yumstate: installed ? 'installed' : 'available',
    }))
  })
}

export async function listPackages(manager: Manager, what: string): Promise<Fields[]> {
  if (what === 'repos' || what === 'repositories') {
    const rows = rowsOf(await ask(manager, ['-q', 'repolist'])).filter((row) => !row.startsWith('repo id'))
    return rows.map((row) => ({ repoid: wordsOf(row)[0]?.replace(/^!|\/.*/g, ''), state: 'enabled' }))
  }
  const kind = { installed: 'installed', available: 'available', updates: 'upgrades', upgrades: 'upgrades' }[what]
  const selector = manager.program === 'yum' ? what : typeof kind === 'string' ? `--${kind}` : what
  return parseListing(await ask(manager, ['-q', 'list', '--showduplicates', selector], /No matching packages/i))
}
