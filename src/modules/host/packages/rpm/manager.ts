import type { Completed } from '../../../../connection/connection.ts'
import { lines, option, type Script, sh, type Word } from '../../../../connection/script.ts'
import { failureOf, type Host } from '../../../sdk/host.ts'
import { rowsOf } from '../../shared/program-output.ts'
import { whenUnlocked } from '../lock.ts'
import type { DnfArguments } from './params.ts'

/** `yum` is the original, as on Amazon Linux 2. Wherever there is a dnf, yum is only another name for it. */
export type Program = 'dnf' | 'dnf5' | 'yum'

export interface Manager {
  readonly host: Host
  readonly program: Program
  readonly args: DnfArguments
}

export interface Move {
  readonly action: 'Installed' | 'Removed' | 'Downloaded'
  /** Name, version, release and architecture. */
  readonly label: string
}

export const rpmOf = ({ installroot }: DnfArguments): Script =>
  sh`rpm ${installroot !== '/' && ['--root', installroot]}`

/** What the others take as flags. dnf5 has no such flag, or none for some of its commands. */
const settingsOfDnf5 = ({ disable_excludes, skip_broken, download_only, download_dir }: DnfArguments) => [
  ...(disable_excludes ? [`disable_excludes=${disable_excludes}`] : []),
  ...(skip_broken ? ['skip_broken=True', 'skip_unavailable=True'] : []),
  ...(download_only && download_dir ? [`destdir=${download_dir}`] : []),
]

export function commandOf({ program, args }: Omit<Manager, 'host'>): Script {
  const each = (flag: string, values: readonly string[]) => values.map((value) => `${flag}=${value}`)
  const best = args.best ?? (args.nobest === undefined ? undefined : !args.nobest)
  const settings = [
    // muster does the waiting, in the open.
    program !== 'dnf5' && 'exit_on_lock=True',
    program === 'yum' && !args.skip_broken && 'skip_missing_names_on_install=False',
    program !== 'yum' && !args.disable_gpg_check && 'localpkg_gpgcheck=True',
    program !== 'yum' && `clean_requirements_on_remove=${args.autoremove}`,
    program !== 'yum' && !args.install_weak_deps && 'install_weak_deps=False',
    program !== 'yum' && best !== undefined && `best=${best}`,
    program === 'yum' && args.autoremove && 'clean_requirements_on_remove=True',
    !(args.sslverify && args.validate_certs) && 'sslverify=False',
    ...(program === 'dnf5' ? settingsOfDnf5(args) : []),
  ]
  return sh`${program} ${[
    each(
      '--setopt',
      settings.filter((setting) => typeof setting === 'string'),
    ),
    [option('-c', args.conf_file), option('--releasever', args.releasever)],
    args.installroot !== '/' && `--installroot=${args.installroot}`,
    [each('--disablerepo', args.disablerepo), each('--enablerepo', args.enablerepo), each('--exclude', args.exclude)],
    [each('--disableplugin', args.disable_plugin), each('--enableplugin', args.enable_plugin)],
    program !== 'dnf5' && option('--disableexcludes', args.disable_excludes),
    [args.disable_gpg_check && '--nogpgcheck', args.cacheonly && '--cacheonly'],
  ]}`
}

function failure(completed: Completed) {
  const said = `${completed.stdout}\n${completed.stderr}`
  const missing = [...said.matchAll(/^No (?:match for argument: (.+)|package (.+) available\.)/gm)]
  const failures = missing.map(([, byDnf, byYum]) => `No package ${byDnf ?? byYum} available.`)
  const error = failureOf(completed, failures.join(' ') || undefined)
  Object.assign(error.fields, { failures, results: [] })
  if (/superuser privileges|need to be root/.test(said)) error.hint = 'The task needs become: true.'
  return error
}

export async function ask(manager: Manager, words: Word, tolerated?: RegExp): Promise<string> {
  const completed = await whenUnlocked(manager.host, sh`${commandOf(manager)} ${words}`, manager.args.lock_timeout)
  if (completed.status !== 0 && !tolerated?.test(`${completed.stdout}${completed.stderr}`)) throw failure(completed)
  return completed.stdout.toString()
}

/** The rows of the table that is shown before a transaction. A long name pushes the rest onto the next line. */
export function parseTransaction(stdout: string) {
  const sections = stdout.matchAll(/^(Install|Upgrad|Updat|Remov|Downgrad|Reinstall)ing.*:\n((?: .*\n)+)/gm)
  return [...sections].flatMap(([, verb, rows = '']) =>
    [...rows.matchAll(/^ (\S+)\s+(\w+)\s+(?:\d+:)?(\S+-\S+)\s/gm)].map(([, name = '', architecture, version]) => ({
      verb,
      name,
      label: `${name}-${version}.${architecture}`,
    })),
  )
}

// yum fails for a file that is already installed, and dnf for an upgrade of what is not installed.
const NOTHING_TO_DO = /Error: (Nothing to do|No packages marked for upgrade)/

export async function preview(manager: Manager, words: Word) {
  const declined = new RegExp(`Operation aborted|Exiting on user command|${NOTHING_TO_DO.source}`)
  return parseTransaction(await ask(manager, ['--assumeno', words], declined))
}

/** Runs one transaction, or in check mode previews it, and tells what came and went. */
export async function transact(manager: Manager, words: Word): Promise<Move[]> {
  const { host, args } = manager
  if (host.check) {
    const rows = await preview(manager, words)
    return rows.map(({ verb, label }) => ({ action: verb === 'Remov' ? 'Removed' : 'Installed', label }))
  }
  if (args.download_only) {
    const folder = manager.program !== 'dnf5' && option('--downloaddir', args.download_dir)
    const said = await ask(manager, ['-y', words, '--downloadonly', folder, sh`2>&1`])
    const rows = parseTransaction(said)
    // dnf5 may cut the names short in those lines, so they are only counted.
    const hasAll = (said.match(/Already downloaded/g)?.length ?? 0) >= rows.length
    const fetched = hasAll ? [] : rows.filter(({ label }) => !said.includes(`[SKIPPED] ${label}`))
    return fetched.map(({ label }) => ({ action: 'Downloaded', label }))
  }
  // The database tells what happened more reliably than three programs' messages do.
  const listing = (mark: string) => sh`${rpmOf(args)} -qa --qf ${`${mark} %{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\\n`}`
  const script = lines([
    sh`before=$(${listing('<')})`,
    sh`${commandOf(manager)} -y ${words} || exit`,
    sh`printf '\0%s\n' "$before"; ${listing('>')}`,
  ])
  const completed = await whenUnlocked(host, script, args.lock_timeout, { followed: true })
  if (completed.status !== 0 && NOTHING_TO_DO.test(completed.stderr.toString())) return []
  if (completed.status !== 0) throw failure(completed)
  const rows = rowsOf(completed.stdout.toString().split('\0').at(-1) ?? '').filter(
    (row) => !row.includes(' gpg-pubkey-'),
  )
  const labels = (mark: string) => new Set(rows.filter((row) => row.startsWith(mark)).map((row) => row.slice(2)))
  const only = (action: Move['action'], these: Set<string>, others: Set<string>) =>
    [...these].filter((label) => !others.has(label)).map((label) => ({ action, label }))
  return [...only('Installed', labels('>'), labels('<')), ...only('Removed', labels('<'), labels('>'))]
}
