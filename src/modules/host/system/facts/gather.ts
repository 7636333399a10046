import { Script, sh } from '../../../../connection/script.ts'
import { didYouMean } from '../../../../core/nearest.ts'
import type { Fields } from '../../../../core/value.ts'
import type { Host } from '../../../sdk/host.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { rowsOf } from '../../shared/program-output.ts'
import { survey } from '../../shared/survey.ts'
import { clock } from './clock.ts'
import type { Collector, Seen, Settings } from './collector.ts'
import { commandLine } from './command-line.ts'
import { distribution, lsb } from './distribution.ts'
import { environment } from './environment.ts'
import { hardware } from './hardware.ts'
import { localFacts } from './local.ts'
import { login } from './login.ts'
import { dns, network } from './network.ts'
import { packageManager } from './package-manager.ts'
import { platform } from './platform.ts'
import { python } from './python.ts'
import { security, sshHostKeys } from './security.ts'
import { serviceManager } from './service-manager.ts'
import { storage } from './storage.ts'
import { virtualization } from './virtualization.ts'

const COLLECTORS: readonly Collector[] = [
  ...[platform, distribution, lsb, packageManager, serviceManager, commandLine, python, login, environment, clock],
  ...[security, sshHostKeys, dns, network, hardware, storage, virtualization, localFacts],
]

/** Subsets of Ansible's in which muster has no facts. */
const EMPTY_SUBSETS = ['facter', 'ohai', 'iscsi', 'nvme', 'fibre_channel_wwn', 'chroot', 'is_chroot', 'caps']

function named(subset: string): readonly Collector[] {
  if (subset === 'all') return COLLECTORS
  if (subset === 'min') return COLLECTORS.filter(({ minimal }) => minimal)
  return COLLECTORS.filter(({ subsets }) => subsets.includes(subset))
}

/** `min` is always there unless it is excluded by name, and what is asked for by name outlives any exclusion. */
export function chooseCollectors(subsets: readonly string[]): Collector[] {
  const asked = subsets.filter((subset) => !subset.startsWith('!'))
  const barred = subsets.filter((subset) => subset.startsWith('!')).map((subset) => subset.slice(1))
  const unknown = asked.find((subset) => named(subset).length === 0 && !EMPTY_SUBSETS.includes(subset))
  if (unknown !== undefined) {
    const known = COLLECTORS.flatMap((collector) => collector.subsets)
    const hint = didYouMean(unknown, known) ?? 'The main subsets are all, min, hardware, network and virtual.'
    throw new ParameterError('gather_subset', `unknown subset of facts "${unknown}"`, hint)
  }
  const byName = asked.filter((subset) => subset !== 'all').flatMap(named)
  const implied = named(asked.includes('all') ? 'all' : 'min')
  const excluded = barred.flatMap((subset) => named(subset).filter(({ minimal }) => subset !== 'all' || !minimal))
  return COLLECTORS.filter((each) => byName.includes(each) || (implied.includes(each) && !excluded.includes(each)))
}

/** grep puts each file's name before each of its lines. */
function splitFiles(output: string): Map<string, string> {
  const files = new Map<string, string>()
  for (const row of rowsOf(output)) {
    const colon = row.indexOf(':')
    const path = row.slice(0, colon)
    files.set(path, `${files.get(path) ?? ''}${row.slice(colon + 1)}\n`)
  }
  return files
}

export async function gatherFacts(host: Host, collectors: readonly Collector[], settings: Settings): Promise<Fields> {
  const patterns = (kind: 'files' | 'marks') =>
    new Script([...new Set(collectors.flatMap((collector) => collector[kind] ?? []))].join(' '))
  const probes: Record<string, Script> = Object.assign({}, ...collectors.map(({ probes }) => probes?.(settings)))
  const answers = await survey<string>(host, {
    files: sh`LC_ALL=C grep -asH '' /dev/null ${patterns('files')}`,
    marks: sh`for path in ${patterns('marks')}; do [ -e "$path" ] && echo "$path"; done`,
    ...probes,
  })
  const output = (probe: string) => answers[probe]?.text ?? ''
  const files = splitFiles(output('files'))
  const marks = new Set(rowsOf(output('marks')))
  const seen: Seen = {
    file: (path) => files.get(path)?.trim() || undefined,
    paths: [...files.keys()],
    exists: (path) => marks.has(path),
    output,
  }
  return Object.assign({}, ...collectors.map((collector) => collector.read(seen)))
}
