import type { Completed, ConnectionSettings } from '../../../connection/connection.ts'
import { hostPath, sh } from '../../../connection/script.ts'
import { expandName, pathFrom } from '../../../core/disk.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { findFile } from '../../../jinja/index.ts'
import { quoteWord } from '../../../words/shell-words.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, integer, listOf, oneOf, path, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { expandOnHost } from '../shared/words.ts'
import { rsyncThrough, THE_HOST } from './rsync.ts'
import { controllerPath } from './source.ts'

const OWN_CONNECTION = "rsync runs over muster's own connection, so set this in the inventory."
const AS_ARCHIVE = 'By default, as `archive`.'

const params = {
  src: path().required().describe('With a `/` at its end, only what the folder holds.'),
  dest: path().required(),
  mode: oneOf('push', 'pull').default('push').describe('`pull` copies from the host to the controller.'),
  archive: boolean().default(true).describe('Recurse, and keep links, modes, times and owners.'),
  recursive: boolean().describe(AS_ARCHIVE),
  links: boolean().describe(AS_ARCHIVE),
  perms: boolean().describe(AS_ARCHIVE),
  times: boolean().describe(AS_ARCHIVE),
  owner: boolean().describe(AS_ARCHIVE),
  group: boolean().describe(AS_ARCHIVE),
  delete: boolean().default(false).describe('Remove from `dest` what `src` does not have.'),
  checksum: boolean().default(false).describe('Compare contents, not times and sizes.'),
  compress: boolean().default(true),
  copy_links: boolean().default(false).describe('Copy what links lead to.'),
  dirs: boolean().default(false).describe('Copy folders without what they hold.'),
  existing_only: boolean().default(false).describe('Make no new files.'),
  partial: boolean().default(false).describe('Keep half-sent files, to go on from them.'),
  delay_updates: boolean().default(true).describe('Put all files in place at the end.'),
  link_dest: listOf(path()).default([]).describe('Folders from which to hard-link unchanged files.'),
  rsync_opts: listOf(text()).default([]),
  rsync_path: text().describe('The command that starts rsync on the host.'),
  rsync_timeout: integer().default(0).describe('Seconds of silence after which to give up.'),
  use_ssh_args: boolean().describe("The host's SSH arguments always apply."),
  ssh_connection_multiplexing: boolean().describe('The connection is always shared.'),
  verify_host: boolean().describe("The host's key is always checked as for any other task."),
  set_remote_user: refused(OWN_CONNECTION, true),
  dest_port: integer().describe("Only the port of the host's own connection."),
  private_key: path().describe("Only the key of the host's own connection."),
}

type Args = Arguments<typeof params>

const MARK = '<<CHANGED>>'
const PARTS_OF_ARCHIVE = ['recursive', 'links', 'perms', 'times', 'owner', 'group'] as const

function flagsOf(args: Args, check: boolean): string[] {
  const switches = {
    '--delay-updates': args.delay_updates,
    '-F': true,
    '--compress': args.compress,
    '--dry-run': check,
    '--delete-after': args.delete,
    '--existing': args.existing_only,
    '--checksum': args.checksum,
    '--copy-links': args.copy_links,
    '--archive': args.archive,
    '--dirs': args.dirs,
    '--partial': args.partial,
    '--hard-links': args.link_dest.length > 0,
    [`--timeout=${args.rsync_timeout}`]: args.rsync_timeout > 0,
    [`--rsync-path=${args.rsync_path}`]: Boolean(args.rsync_path),
  }
  return [
    ...Object.keys(switches).filter((flag) => switches[flag]),
    ...PARTS_OF_ARCHIVE.filter((part) => args[part] === !args.archive).map(
      (part) => `--${args.archive ? 'no-' : ''}${part}`,
    ),
    ...args.link_dest.map((folder) => `--link-dest=${folder}`),
    ...args.rsync_opts,
    `--out-format=${MARK}%i %n%L`,
  ]
}

/** An absolute path that keeps the final slash, which rsync gives a meaning. */
function onController(given: string, { scope }: Host, isSource: boolean): string {
  const found = isSource ? findFile(given, 'files', scope.surroundings) : undefined
  const path = (found ?? controllerPath(given, scope.surroundings)).replace(/\/+$/, '')
  return /(^|\/)\.?$/.test(given) ? `${path}/` : path
}

/** Roles repeat the host's port and key here. Any other would need a second connection. */
function refuseOtherLogin(
  { dest_port, private_key }: Args,
  { port = 22, keyFile }: ConnectionSettings,
  host: Host,
): void {
  const isSameKey = (path: string) =>
    keyFile && pathFrom('.', keyFile) === controllerPath(path, host.scope.surroundings)
  const other = dest_port && dest_port !== port ? 'dest_port' : private_key && !isSameKey(private_key) && 'private_key'
  if (other)
    throw new ParameterError(other, `muster does not support a ${other} other than the host's own`, OWN_CONNECTION)
}

async function runRsync(args: Args, host: Host): Promise<Completed & { words: string[] }> {
  const { src, dest, mode } = args
  const { settings } = host.link.connection
  const own = host.link.delegated?.from ?? host.link.connection
  const [pushing, local] = [mode === 'push', settings.transport === 'local']
  if (own.settings.transport !== 'local') refuseOtherLogin(args, own.settings, host)
  const shell = host.link.delegated && local ? own.shell(host.link.become) : host.link.shell
  const onHost = (path: string) => expandOnHost(shell, path)
  const onReceiver = (path: string) => (pushing ? onHost(path) : expandName(path, process.env))
  const flags = flagsOf({ ...args, link_dest: await Promise.all(args.link_dest.map(onReceiver)) }, host.check)

  if (own.settings.transport !== 'local' && (local || !host.link.delegated)) {
    const ends = pushing
      ? [onController(src, host, true), THE_HOST + (await onHost(dest))]
      : [THE_HOST + (await onHost(src)), onController(dest, host, false)]
    const words = [...flags, '--', ...ends]
    return { words, ...(await rsyncThrough(shell, words, host.scope.surroundings.baseFolder, host.signal)) }
  }
  if (own.settings.address !== settings.address || own.settings.port !== settings.port) {
    const hint = 'Pull to the controller and push from there, or run rsync in a command task.'
    throw new TaskFailure('muster does not support synchronize between two hosts', {}, { hint })
  }
  const ends = local ? [onController(src, host, true), onController(dest, host, false)] : [src, dest]
  const completed = await host.run(sh`exec rsync ${flags} -- ${ends.map(hostPath)}`, { foreign: true })
  return { words: [...flags, '--', ...ends], ...completed }
}

export const synchronize = hostModule({
  name: 'synchronize',
  collections: ['ansible.posix'],
  summary: 'Copy a tree with rsync, which both ends need.',
  needsHost: 'sometimes',
  notes: [
    "rsync runs over muster's own connection, so passwords and `become` work as for any task.",
    '`delegate_to` may name the controller, or the host itself for a copy within it, but not a third machine.',
  ],
  params,

  async act(host, args) {
    if ([args.src, args.dest].some((end) => end.startsWith('rsync://'))) {
      throw new TaskFailure('muster does not support rsync:// addresses', {}, { hint: 'Run rsync in a command task.' })
    }
    const { status, stdout, stderr, words } = await runRsync(args, host)
    const cmd = ['rsync', ...words].map(quoteWord).join(' ')
    if (status !== 0) throw new TaskFailure(stderr.toString().trim(), { rc: status, cmd })
    const changed = stdout.includes(MARK)
    const msg = stdout.toString().replaceAll(MARK, '')
    const fields = { changed, msg, rc: 0, cmd, stdout_lines: msg.split('\n').filter(Boolean) }
    return { fields, differences: changed ? [{ note: msg.trimEnd() }] : [] }
  },
})
