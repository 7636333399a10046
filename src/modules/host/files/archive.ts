import { type Script, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { type Arguments, boolean, listOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { literalPath } from '../shared/path-script.ts'

// With these, the trial unpacking would write outside its own folder.
const ESCAPING_OPTION = /^(-[A-Za-z]*[PC]|-d|-:|--(abs|dir|to-com))/

export const archiveParams = {
  exclude: listOf(text()).default([]).describe('Patterns for the entries to leave out.'),
  include: listOf(text()).default([]).describe('The only entries to unpack.'),
  keep_newer: boolean().default(false).describe('Keep files that are newer than those in the archive.'),
  extra_opts: listOf(text())
    .map((options, name) => {
      const escaping = options.find((option) => ESCAPING_OPTION.test(option))
      if (escaping) {
        throw new ParameterError(name, `muster does not support ${escaping} in ${name}`, 'Name the place in dest.')
      }
      return options
    })
    .default([])
    .describe('For `tar` or `unzip`, as in `--strip-components=1`.'),
}

type Options = Arguments<typeof archiveParams>

export interface Archive {
  /** What Ansible calls this kind, in the result's `handler`. */
  readonly handler: string
  readonly program: 'tar' | 'unzip'
  unpack(folder: string): Script
  /** Prints the names of the entries. */
  readonly list: Script
}

function tar(file: string, handler: string, { exclude, include, keep_newer, extra_opts }: Options): Archive {
  const selection = [extra_opts, exclude.map((pattern) => `--exclude=${pattern}`), '-f', literalPath(file)]
  const members = include.length > 0 && ['--', include]
  // GNU tar unquotes backslashes in the folder that -C names, so the shell goes there instead.
  const unpack = (folder: string) =>
    sh`(CDPATH= cd -- ${literalPath(folder)} && exec tar -x ${keep_newer && '--keep-newer-files'} ${selection} ${members})`
  const list = sh`tar --version | grep -q GNU && set -- --quoting-style=literal --show-transformed-names || set --
tar -t "$@" ${selection} ${members}`
  return { handler, program: 'tar', unpack, list }
}

function zip(file: string, { exclude, include, keep_newer, extra_opts }: Options): Archive {
  // unzip takes the archive's own name for a pattern, which no backslash escapes.
  const named = /[*?[\\]/.test(file) ? sh`/dev/fd/3 3<${file}` : file
  const selection = [named, include, exclude.length > 0 && ['-x', exclude]]
  const unpack = (folder: string) =>
    sh`unzip -o ${keep_newer && '-u'} ${extra_opts} ${selection} -d ${literalPath(folder)}`
  // busybox's has no -Z, and puts a size, a date and a time before each name.
  const list = sh`if unzip -Z -h >/dev/null 2>&1; then unzip -Z1 ${selection}
else unzip -qq -l ${selection} | sed 's/^ *[^ ]*  *[^ ]* [^ ]*   //'; fi`
  return { handler: 'ZipArchive', program: 'unzip', unpack, list }
}

const TAR_HANDLERS = {
  '1f8b': 'TgzArchive',
  '425a68': 'TarBzipArchive',
  '28b52f': 'TarZstdArchive',
}

/** busybox's tar may have been built without the means to tell these by itself. */
const BUSYBOX_FLAGS = { '1f8b': '-z', '425a68': '-j', fd377a: '-J' }

/** Tells the kind of an archive by its first bytes, since its name may say nothing. `file` is an absolute path. */
export async function openArchive(host: Host, file: string, options: Options): Promise<Archive> {
  const output = await host.output(sh`od -An -tx1 -N4 <${file} || exit; command -v tar; command -v unzip
tar --version 2>/dev/null; :`)
  const magic = (output.split('\n')[0] ?? '').replace(/\s/g, '')
  const byMagic = (table: Record<string, string>) =>
    Object.entries(table).find(([start]) => magic.startsWith(start))?.[1]
  const flag = output.includes('(busybox)') ? byMagic(BUSYBOX_FLAGS) : undefined
  const forTar = { ...options, extra_opts: flag ? [flag, ...options.extra_opts] : options.extra_opts }
  const archive = /^504b0[35]/.test(magic)
    ? zip(file, options)
    : tar(file, byMagic(TAR_HANDLERS) ?? 'TarArchive', forTar)
  // busybox's shell names one of its own programs without a folder.
  if (new RegExp(`(^|/)${archive.program}$`, 'm').test(output)) return archive
  const hint = `Install it in an earlier task: package: name=${archive.program}.`
  throw new TaskFailure(`the host has no ${archive.program}`, {}, { hint })
}
