import { lines, sh, type Word } from '../../../connection/script.ts'
import { hasWildcard } from '../../../python/fnmatch.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { atMostOne, ParameterError } from '../../sdk/read-arguments.ts'
import { isUrl } from '../net/http/exchange.ts'
import { rowsOf } from '../shared/program-output.ts'
import { has, survey } from '../shared/survey.ts'
import { listPackages } from './rpm/listing.ts'
import { ask, type Manager, type Move, type Program, preview, rpmOf, transact } from './rpm/manager.ts'
import { type DnfArguments, dnfParams } from './rpm/params.ts'

const isFile = (spec: string) => spec.endsWith('.rpm')

/** rpm alone cannot say whether these are installed. */
const isOpaque = (spec: string) => spec.startsWith('@') || hasWildcard(spec) || isUrl(spec) || /[<>=]/.test(spec)

/** Prints each of the names that is installed. rpm answers in milliseconds, where dnf takes a second. */
function installedAmong(args: DnfArguments) {
  const rpm = rpmOf(args)
  const test = (spec: string) =>
    isFile(spec)
      ? sh`${rpm} -q --quiet "$(rpm -qp --nosignature ${spec})"`
      : sh`${rpm} -q --quiet ${spec} || ${rpm} -q --quiet --whatprovides ${spec}`
  const specs = args.name.filter((spec) => !isOpaque(spec))
  return lines(specs.map((spec) => sh`if ${test(spec)}; then printf '%s\n' ${spec}; fi`))
}

/** dnf would go back to an older version that is named, so such names are dropped. */
async function withoutDowngrades(manager: Manager, specs: readonly string[]): Promise<readonly string[]> {
  if (manager.args.allow_downgrade || !specs.some((spec) => /-\d|[<=]|\.rpm$/.test(spec))) return specs
  const older = (await preview(manager, ['install', specs])).filter(({ verb }) => verb === 'Downgrad')
  const names = (spec: string, name: string) => {
    const base = spec.replace(/.*\//, '')
    return base.startsWith(name) && /^(-\d|\s*[<=]|\.rpm$)/.test(base.slice(name.length))
  }
  return specs.filter((spec) => !older.some(({ name }) => names(spec, name)))
}

/** The transactions to run, in order. */
async function transactions(manager: Manager, installed: ReadonlySet<string>): Promise<Word[]> {
  const { args, program } = manager
  const { name: specs, autoremove, state = autoremove ? 'absent' : 'present' } = args
  const perhapsThere = specs.filter((spec) => installed.has(spec) || isOpaque(spec))
  const given = (verb: Word, names: readonly string[]) => (names.length > 0 ? [[verb, names]] : [])
  if (state === 'absent') return [...given('remove', perhapsThere), ...(autoremove ? ['autoremove'] : [])]
  const leniency = [
    args.skip_broken && program !== 'dnf5' && '--skip-broken',
    args.allowerasing && program !== 'yum' && '--allowerasing',
  ]
  const upgrade = [program === 'yum' ? 'update' : 'upgrade', args.security && '--security', args.bugfix && '--bugfix']
  if (state === 'latest' && specs.includes('*')) return [[upgrade, leniency]]
  const absent = state === 'latest' && args.update_only ? [] : specs.filter((spec) => !installed.has(spec))
  const missing = await withoutDowngrades(manager, absent)
  // The original yum has a verb of its own for going back; it leaves alone what is not newer.
  const downgrades = program === 'yum' && args.allow_downgrade ? missing.filter((spec) => /-\d/.test(spec)) : []
  return [
    ...given(['install', leniency], missing),
    ...given('downgrade', downgrades),
    ...given([upgrade, leniency], state === 'latest' ? perhapsThere : []),
  ]
}

export const dnf = hostModule({
  name: 'dnf',
  aliases: ['yum', 'dnf5'],
  summary: 'Install, upgrade or remove packages on Amazon Linux and the RHEL family, with dnf or yum.',
  notes: [
    'While another process holds the lock, it says so and waits: for 600 seconds by default, where Ansible waits 30.',
    'It is tested against dnf 4. Of the original yum (Amazon Linux 2) and dnf 5, only the command lines and decisions are.',
  ],
  params: dnfParams,

  async observe(host, args) {
    atMostOne(args, 'best', 'nobest')
    if (args.list !== undefined && args.name.length > 0) {
      throw new ParameterError('list', 'parameters are mutually exclusive: name|list')
    }
    if (args.autoremove && args.state !== undefined && args.state !== 'absent') {
      throw new ParameterError('autoremove', 'Autoremove should be used alone or with state=absent')
    }
    const programs: Program[] = args.use_backend === 'dnf5' ? ['dnf5'] : ['dnf5', 'dnf', 'yum']
    const found = await survey(host, {
      program: sh`${programs.map((program) => sh`{ ${has(program)} && printf ${program}; } ||`)} {
  echo 'neither dnf nor yum is on this host. The package module picks the right manager for each host.' >&2; exit 1; }`,
      installed: installedAmong(args),
    })
    const program = programs.find((each) => each === found.program.text) ?? 'dnf'
    return { program, installed: new Set(rowsOf(found.installed.text)) }
  },

  async act(host, args, { program, installed }) {
    const manager = { host, args, program }
    if (args.list !== undefined) {
      return { fields: { changed: false, msg: '', results: await listPackages(manager, args.list) } }
    }
    if (args.update_cache && !host.check) await ask(manager, ['clean', 'expire-cache'])
    if (args.update_cache && !host.check && args.name.length === 0) await ask(manager, 'makecache')
    const moves: Move[] = []
    for (const words of await transactions(manager, installed)) {
      moves.push(...(await transact(manager, words)))
    }
    const results = moves.map(({ action, label }) => `${action}: ${label}`)
    const idle = args.update_cache && args.name.length === 0 ? 'Cache updated' : 'Nothing to do'
    const done = host.check ? 'Check mode: No changes made, but would have if not in check mode' : ''
    return {
      fields: { changed: moves.length > 0, msg: moves.length > 0 ? done : idle, rc: 0, results },
      differences: moves.length > 0 ? [{ note: results.join('\n') }] : [],
    }
  },
})
