import { sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { type Dict, type Fields, toValue } from '../../../core/value.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { listOf, oneOf } from '../../sdk/params.ts'
import { rowsOf } from '../shared/program-output.ts'
import { has, survey } from '../shared/survey.ts'
import { LIST_DEBIAN_PACKAGES, parseDebianPackages } from './apt/installed.ts'

type Described = Fields & { readonly name: string }

const LIST_RPM_PACKAGES = sh`rpm -qa --qf '%{NAME}\t%{VERSION}\t%{RELEASE}\t%{EPOCH}\t%{ARCH}\n'`

function rpmPackage(row: string): Described {
  const [name = '', version, release, epoch, arch] = row.split('\t')
  const none = '(none)'
  return {
    name,
    version,
    release,
    epoch: epoch === none ? null : Number(epoch),
    arch: arch === none ? null : arch,
    source: 'rpm',
  }
}

function debianPackages(text: string): Described[] {
  return parseDebianPackages(text)
    .filter(({ state }) => state !== 'remains')
    .map(({ name, version, architecture, section, origin }) => {
      return { name, version, arch: architecture, category: section, origin, source: 'apt' }
    })
}

export const packageFacts = hostModule({
  name: 'package_facts',
  summary: 'List the installed packages, as `ansible_facts.packages`.',
  effect: 'sets-facts',
  notes: ["With apt, `origin` is the package's own field, which is mostly empty, and not its repository's."],
  params: {
    manager: listOf(oneOf('auto', 'apt', 'rpm', 'dnf', 'dnf5', 'yum', 'zypper')).default(['auto']),
    strategy: oneOf('first', 'all').default('first').describe('Stop at the first manager that has packages, or not.'),
  },

  async act(host, { manager, strategy }) {
    const order = manager.flatMap((name) => (name === 'auto' ? ['apt', 'rpm'] : name === 'apt' ? name : 'rpm'))
    const { apt, rpm } = await survey(host, {
      apt: order.includes('apt') && sh`${has('dpkg-query')} && ${LIST_DEBIAN_PACKAGES}`,
      rpm: order.includes('rpm') && sh`${has('rpm')} && ${LIST_RPM_PACKAGES}`,
    })
    if (!apt.ok && !rpm.ok) throw new MusterError(`this host has no package manager among: ${manager.join(', ')}`)
    const lists = [...new Set(order)]
      .map((name) => (name === 'apt' ? debianPackages(apt.text) : rowsOf(rpm.text).map(rpmPackage)))
      .filter((list) => list.length > 0)
    const packages: Dict = new Map()
    for (const each of lists.slice(0, strategy === 'first' ? 1 : undefined).flat()) {
      packages.set(each.name, [packages.get(each.name) ?? [], toValue(each)].flat())
    }
    return { fields: { changed: false, ansible_facts: { packages } } }
  },
})
