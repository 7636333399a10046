import { hostPath, option, type Script, sh, type Word } from '../../../connection/script.ts'
import { escapeRegex } from '../../../python/regex.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, text } from '../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../sdk/read-arguments.ts'
import { needs } from '../shared/survey.ts'

// Roles pass empty text for "not given".
const unlessEmpty = (value: string) => value.trim() || undefined

const params = {
  name: text()
    .required()
    .map((name, parameter) => {
      if (/^\w[\w.-]*$/.test(name.trim())) return name.trim()
      const hint = 'Give one name. A version goes in version, and a file in gem_source.'
      throw new ParameterError(parameter, `${JSON.stringify(name)} cannot name a gem`, hint)
    }),
  state: oneOf('present', 'absent', 'latest').default('present'),
  version: text().map(unlessEmpty).describe('A version, or a requirement such as `~> 2.1`.'),
  repository: text().map(unlessEmpty).aliases('source').describe('One more server to look on.'),
  gem_source: path().map(unlessEmpty).describe('A `.gem` file on the host.'),
  user_install: boolean().default(true).describe("Install in the user's home, and not for everyone."),
  install_dir: path().map(unlessEmpty).describe('A folder of gems of its own. It needs `user_install: false`.'),
  bindir: path().map(unlessEmpty).describe("Where the gem's programs go."),
  executable: path().map(unlessEmpty).describe('The `gem` program, with any words that lead up to it.'),
  include_dependencies: boolean().default(true),
  include_doc: boolean().default(false),
  pre_release: boolean().default(false),
  env_shebang: boolean().default(false),
  build_flags: text().describe('For compiling native extensions.'),
  force: boolean().default(false).describe('Pass over dependency checks.'),
  norc: boolean().default(true).describe('Read no `.gemrc`.'),
}
type Wanted = Arguments<typeof params>

function refuseContradictions(wanted: Wanted): void {
  atMostOne(wanted, 'gem_source', 'repository')
  atMostOne(wanted, 'gem_source', 'version')
  const fixed = (['version', 'gem_source'] as const).find((key) => wanted[key])
  if (fixed && wanted.state === 'latest') {
    throw new ParameterError(fixed, `cannot combine ${fixed} with state: latest`, 'Use state: present.')
  }
  if (wanted.install_dir && wanted.user_install) {
    throw new ParameterError('install_dir', 'install_dir requires user_install=false')
  }
}

function gemCommand({ executable = 'gem', install_dir, norc }: Wanted, verb: string, words: Word): Script {
  const [program = '', ...leading] = splitWords(executable)
  const home = install_dir !== undefined && verb !== 'install' && sh`GEM_HOME=${hostPath(install_dir)}`
  return sh`${home} ${hostPath(program)} ${leading} ${verb} ${norc && '--norc'} ${words}`
}

function list(host: Host, wanted: Wanted, words: Word) {
  const command = gemCommand(wanted, 'list', [words, `^${escapeRegex(wanted.name)}$`])
  return host.run(wanted.executable ? command : sh`${needs('gem', 'Install Ruby in an earlier task.')}; ${command}`, {
    foreign: true,
  })
}

async function isInstalled(host: Host, wanted: Wanted, version: string | undefined): Promise<boolean> {
  const completed = await list(host, wanted, ['--installed', option('--version', version)])
  const [answer] = /^(true|false)$/m.exec(completed.stdout.toString()) ?? []
  if (!answer) throw failureOf(completed)
  return answer === 'true'
}

/** The newest release on offer. A gem that has only pre-releases has none. */
async function latestVersion(host: Host, wanted: Wanted): Promise<string | undefined> {
  const completed = await list(host, wanted, ['--remote', option('--source', wanted.repository)])
  const [, version] = /^\S+ \((\d[\w.]*)/m.exec(completed.stdout.toString()) ?? []
  if (completed.status !== 0) throw failureOf(completed)
  if (version || wanted.pre_release) return version
  const said = completed.stderr.toString().trim()
  throw failureOf(completed, `no server offers a gem ${wanted.name}, so its latest version is unknown. ${said}`.trim())
}

const places = ({ install_dir, bindir }: Wanted): Word => [
  option('--install-dir', install_dir && hostPath(install_dir)),
  option('--bindir', bindir && hostPath(bindir)),
]

function install(wanted: Wanted, version: string | undefined): Script {
  const { name, gem_source, build_flags } = wanted
  return gemCommand(wanted, 'install', [
    [option('--version', version), option('--source', wanted.repository), places(wanted)],
    wanted.user_install ? '--user-install' : '--no-user-install',
    [!wanted.include_dependencies && '--ignore-dependencies', !wanted.include_doc && '--no-document'],
    [wanted.pre_release && '--pre', wanted.env_shebang && '--env-shebang', wanted.force && '--force'],
    gem_source ? hostPath(gem_source) : name,
    build_flags ? ['--', splitWords(build_flags)] : [],
  ])
}

/** gem ends with status 0 even where it declines, as it does for a gem that comes with Ruby. */
function uninstall(wanted: Wanted): Change {
  const { name, version, force } = wanted
  const words = [places(wanted), option('--version', version), '--all', '--executables', force && '--force', name]
  return async (host) => {
    const completed = await host.run(gemCommand(wanted, 'uninstall', words), { foreign: true })
    if (completed.status !== 0) throw failureOf(completed)
    if (!(await isInstalled(host, wanted, version))) return undefined
    throw failureOf(completed, `the gem ${name} is still present: ${failureOf(completed).message}`)
  }
}

export const gem = hostModule({
  name: 'gem',
  collections: ['community.general'],
  summary: 'Install or remove a Ruby gem.',
  notes: [
    'A `version` that is a requirement is met by any installed version that fits. Ansible installs again on every run.',
    '`latest` is the newest release, even with `pre_release`. It fails if no server offers the gem.',
  ],
  params,

  async observe(host, wanted) {
    refuseContradictions(wanted)
    const version = wanted.state === 'latest' ? await latestVersion(host, wanted) : wanted.version
    return { version, installed: await isInstalled(host, wanted, version) }
  },

  decide(wanted, { version, installed }) {
    const { name, state } = wanted
    const fields = { name, state, version }
    if (installed === (state !== 'absent')) return { changes: [], fields }
    const note = `gem ${installed ? 'uninstall' : 'install'} ${name} ${version ?? ''}`.trim()
    return { changes: [installed ? uninstall(wanted) : install(wanted, version)], fields, differences: [{ note }] }
  },
})
