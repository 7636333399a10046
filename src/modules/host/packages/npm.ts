import { hostPath, lines, option, type Script, sh, type Word } from '../../../connection/script.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { needs, survey } from '../shared/survey.ts'

const params = {
  name: text().describe('Without it, what package.json asks for.'),
  version: text().unsetIfEmpty(),
  path: path().describe("The project's folder."),
  global: boolean().default(false),
  state: oneOf('present', 'absent', 'latest').default('present'),
  ci: boolean().default(false).describe('Run `npm ci`, which is always a change.'),
  production: boolean().default(false),
  registry: text().unsetIfEmpty(),
  executable: path().unsetIfEmpty(),
  ignore_scripts: boolean().default(false),
  unsafe_perm: boolean().default(false),
  no_optional: boolean().default(false),
  no_bin_links: boolean().default(false),
  force: boolean().default(false),
}
type Wanted = Arguments<typeof params>

interface Dependency {
  readonly version?: string
  readonly missing?: boolean
  readonly invalid?: boolean | string
}

function npmCommand(wanted: Wanted, words: Word): Script {
  const [program = 'npm', ...leading] = splitWords(wanted.executable ?? '')
  const flags = (
    ['global', 'production', 'ignore_scripts', 'unsafe_perm', 'no_optional', 'no_bin_links', 'force'] as const
  )
    .filter((flag) => wanted[flag])
    .map((flag) => `--${flag.replaceAll('_', '-')}`)
  const enter = !wanted.global && wanted.path !== undefined && sh`cd ${hostPath(wanted.path)} &&`
  return sh`(${enter} ${hostPath(program)} ${leading} ${flags} ${option('--registry', wanted.registry)} ${words})`
}

const specOf = ({ name, version }: Wanted) => (name && version ? `${name}@${version}` : name)

/** npm prints nothing where there is no project yet. */
const parseReport = <T>(text: string): Partial<T> => JSON.parse(/^\{.*\}/ms.exec(text)?.[0] ?? '{}')

export const npm = hostModule({
  name: 'npm',
  collections: ['community.general'],
  summary: 'Install or remove Node.js packages.',
  params,

  async observe(host, wanted) {
    const { name, state, path, global, executable } = wanted
    if (!global && path === undefined) throw new ParameterError('path', 'give a path, or global: true')
    if (state === 'absent' && !name) throw new ParameterError('name', 'state is absent, so a name is needed')
    const questions = {
      program: executable === undefined && needs('npm'),
      // Given a range, npm lists only a version that is within it.
      listed: npmCommand(wanted, ['list', '--json', '--depth=0', '--', state === 'absent' ? name : specOf(wanted)]),
      outdated: state === 'latest' && npmCommand(wanted, ['outdated', '--json', '--', name]),
    }
    const { listed, outdated } = await survey(host, questions, { foreign: true })
    const { dependencies = {} } = parseReport<{ dependencies: Record<string, Dependency> }>(listed.text)
    const newer = parseReport<Record<string, { current?: string; wanted?: string; latest?: string }>>(outdated.text)
    const behind = Object.values(newer).some((each) => each?.current !== (name ? each?.latest : each?.wanted))
    return { dependencies, behind }
  },

  decide(wanted, { dependencies, behind }) {
    const { name, version, state, path, global, ci } = wanted
    const sound = ({ missing, invalid }: Dependency) => !missing && !invalid
    const listed = Object.values(dependencies)
    const run = (...words: (string | undefined)[]) => ({
      changes: [
        lines([!global && path !== undefined && sh`mkdir -p ${hostPath(path)} || exit`, npmCommand(wanted, words)]),
      ],
      differences: [{ note: ['npm', ...words.filter((word) => word && word !== '--')].join(' ') }],
    })
    if (ci) return run('ci')
    if (state === 'absent') return listed.some(({ missing }) => !missing) ? run('uninstall', '--', name) : []
    const spec = state === 'latest' && name && !version ? `${name}@latest` : specOf(wanted)
    if (!listed.every(sound) || (name && listed.length === 0)) return run('install', '--', spec)
    if (!behind || version) return []
    return name ? run('install', '--', spec) : run('update')
  },
})
