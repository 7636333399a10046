import { hostPath, lines, option, type Script, sh } from '../../../connection/script.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, path, text } from '../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../sdk/read-arguments.ts'
import { has, survey } from '../shared/survey.ts'
import { expandOnHost } from '../shared/words.ts'
import { isInstalled, parseFrozen, rejoin, withVersion } from './python/requirements.ts'

const params = {
  name: listOf(text()).map(rejoin).describe('Such as `flask`, `flask>=3,<4`, a path or a URL.'),
  version: text().unsetIfEmpty(),
  requirements: path().unsetIfEmpty().describe('A requirements file on the host.'),
  state: oneOf('present', 'absent', 'latest', 'forcereinstall').default('present'),
  virtualenv: path().unsetIfEmpty().describe('It is made if it is not there.'),
  virtualenv_command: path().default('virtualenv').describe('Such as `python3 -m venv`.'),
  virtualenv_python: text().unsetIfEmpty(),
  virtualenv_site_packages: boolean().default(false),
  executable: path().unsetIfEmpty().describe('The pip to use.'),
  extra_args: text().default(''),
  editable: boolean().default(false),
  chdir: path().unsetIfEmpty(),
  umask: text().map((mask, name) => {
    if (/^[0-7]{1,4}$/.test(mask)) return mask
    throw new ParameterError(name, 'umask must be an octal number in quotes, such as "0022"')
  }),
  break_system_packages: boolean().default(false).describe("Allow changes to the system's own Python."),
}
type Wanted = Arguments<typeof params>

const missing = (what: string, advice: string) => sh`{ echo ${`${what} is not on this host. ${advice}`} >&2; exit 1; }`

function makeVirtualenv(wanted: Wanted, folder: string): Script {
  const [program = '', ...words] = splitWords(wanted.virtualenv_command)
  const builtIn = words.includes('venv') || program.endsWith('pyvenv')
  if (builtIn && wanted.virtualenv_python) {
    throw new ParameterError(
      'virtualenv_python',
      'venv takes no virtualenv_python',
      'Name that Python in virtualenv_command.',
    )
  }
  const flags = [
    wanted.virtualenv_site_packages && '--system-site-packages',
    option('-p', wanted.virtualenv_python && hostPath(wanted.virtualenv_python)),
  ]
  return sh`command -v ${hostPath(program)} >/dev/null ||
  ${missing(program, 'Install it, or set virtualenv_command: python3 -m venv.')}
${hostPath(program)} ${words} ${flags} ${hostPath(folder)} || exit`
}

/** Sets the scene, and defines `run_pip`. */
function preamble({ virtualenv, executable, chdir, umask, break_system_packages }: Wanted): Script {
  const named = virtualenv === undefined ? executable : `${virtualenv}/bin/pip`
  const found = sh`if ${has('pip3')}; then pip3 "$@"; elif ${has('pip')}; then pip "$@"
else ${missing('pip', 'Install python3-pip in an earlier task.')}; fi`
  return lines([
    chdir !== undefined && sh`cd ${hostPath(chdir)} || exit`,
    umask !== undefined && sh`umask ${umask}`,
    sh`export PIP_DISABLE_PIP_VERSION_CHECK=1 ${break_system_packages && 'PIP_BREAK_SYSTEM_PACKAGES=1'}`,
    sh`run_pip() { ${named === undefined ? found : sh`${hostPath(named)} "$@"`}; }`,
  ])
}

function wordsFor({ state, extra_args, editable, requirements }: Wanted, names: readonly string[]): string[] {
  const verb = {
    present: ['install'],
    latest: ['install', '-U'],
    forcereinstall: ['install', '-U', '--force-reinstall'],
    absent: ['uninstall', '-y'],
  }[state]
  const targets = names.flatMap((name) => (editable && state !== 'absent' ? ['-e', name] : name))
  return [...verb, ...splitWords(extra_args), ...targets, ...(requirements === undefined ? [] : ['-r', requirements])]
}

/** pip builds a URL or a path anew each time, so there only the lists before and after tell of a change. */
async function runPip(host: Host, wanted: Wanted, words: readonly string[], create: Script | false, compare: boolean) {
  const freeze = compare ? sh`run_pip freeze 2>/dev/null` : sh`:`
  const script = sh`${lines([preamble(wanted), create])}
before=$(${freeze}); run_pip ${words} || exit; [ "$before" = "$(${freeze})" ] || printf '\0'`
  const completed = await host.run(script, { foreign: true, followed: true })
  if (completed.status !== 0) throw failureOf(completed)
  const [stdout = '', differs] = completed.stdout.toString().split('\0')
  const reported = /^\s*Successfully (un)?installed/m.test(stdout)
  const changed = create !== false || (compare ? differs !== undefined : reported)
  return { changed, stdout, stderr: completed.stderr.toString() }
}

export const pip = hostModule({
  name: 'pip',
  summary: 'Install or remove Python packages.',
  notes: ['In check mode it reports a change wherever only running pip could tell: `latest`, `requirements`, URLs.'],
  params,

  async act(host, wanted) {
    const { name, version, requirements, state, virtualenv, extra_args } = wanted
    atMostOne(wanted, 'name', 'requirements')
    atMostOne(wanted, 'executable', 'virtualenv')
    if (name === undefined && requirements === undefined) {
      throw new ParameterError('name', 'one of the following is required: name, requirements')
    }
    if (version !== undefined && state === 'latest') {
      throw new ParameterError('version', 'version is incompatible with state=latest')
    }
    if (name?.length === 0) return { fields: { changed: false } }
    const names = withVersion(name ?? [], version)
    const decidable = requirements === undefined && (state === 'present' || state === 'absent') && !extra_args
    const found = await survey(host, {
      virtualenv: sh`${preamble(wanted)}
${virtualenv !== undefined && sh`[ -e ${hostPath(`${virtualenv}/bin/activate`)} ]`}`,
      installed: decidable && sh`run_pip list --format=freeze`,
    })
    const create = virtualenv !== undefined && !found.virtualenv.ok && makeVirtualenv(wanted, virtualenv)
    const installed = parseFrozen(found.installed.text)
    const settled = found.installed.ok && names.every((each) => isInstalled(each, installed) === (state === 'present'))
    const file = requirements && (await expandOnHost(host, requirements))
    const words = wordsFor({ ...wanted, requirements: file }, names)
    const compare =
      state !== 'forcereinstall' &&
      (requirements !== undefined || /[/:]|^\.$| -q|--quiet/.test(`${names} ${extra_args}`))
    const idle = { changed: !settled, stdout: '', stderr: '' }
    const outcome = settled || host.check ? idle : await runPip(host, wanted, words, create, compare)
    const echoed = { name: name ?? null, version: version ?? null, requirements: requirements ?? null }
    const cmd = [virtualenv === undefined ? (wanted.executable ?? 'pip3') : `${virtualenv}/bin/pip`, ...words]
    return {
      fields: { ...outcome, ...echoed, state, virtualenv: virtualenv ?? null, cmd },
      differences: outcome.changed ? [{ note: cmd.join(' ') }] : [],
    }
  },
})
