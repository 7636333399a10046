import { lines, type Script, sh } from '../../../../connection/script.ts'
import { bytesFromText, textFromBytes } from '../../../../python/surrogate-escape.ts'
import { failureOf, type Host } from '../../../sdk/host.ts'
import { needs } from '../../shared/survey.ts'

export const FORMATS = ['gz', 'bz2', 'xz', 'tar', 'zip'] as const
export type Format = (typeof FORMATS)[number]

/** `more`: it has all that was asked for, as it is on the disk now, and other entries too. */
export type Holding = 'same' | 'more' | 'other'

/** One kind of archive, of files that are named from one root. `file` is an absolute path. */
export interface Packer {
  /** Fails unless the host has the programs. */
  readonly programs: Script
  pack(host: Host, names: readonly string[], file: string): Promise<void>
  /** Reads the whole archive, and compares it with the files. */
  compare(host: Host, names: readonly string[], file: string): Promise<Holding>
}

const COMPRESSORS: Partial<Record<Format, string>> = { gz: 'gzip', bz2: 'bzip2', xz: 'xz' }

/** Names as a program's input, which has no limit on their number or their bytes. */
export const nameList = (names: readonly string[], end = '\0'): Buffer =>
  bytesFromText(names.map((name) => name + end).join(''))

// Settings in the environment would change what goes in, or could delete it.
const from = (root: string, script: Script) =>
  sh`unset TAR_OPTIONS GZIP BZIP BZIP2 XZ_OPT ZIP ZIPOPT UNZIP ZIPINFO; export LC_ALL=C.UTF-8; cd ${root} || exit
${script}`

async function listing(host: Host, script: Script): Promise<string[] | undefined> {
  const { status, stdout } = await host.run(script)
  return status === 0 ? textFromBytes(stdout).split('\n').slice(0, -1) : undefined
}

function holdingOf(listed: readonly string[] | undefined, names: readonly string[]): Holding {
  // A name with a newline in it is listed as several lines.
  const [present, wanted] = [new Set(listed), names.flatMap((name) => name.split('\n'))]
  if (!listed || !wanted.every((line) => present.has(line))) return 'other'
  return listed.length === wanted.length ? 'same' : 'more'
}

/** Each side prints something else if it fails, so two failures are never alike. */
const sameOutput = (one: Script, other: Script) =>
  sh`one=$({ ${one} || echo one; } | sha256sum) && other=$({ ${other} || echo other; } | sha256sum) && [ "$one" = "$other" ]`

const succeeds = async (host: Host, script: Script, stdin?: Buffer) => (await host.run(script, { stdin })).status === 0

const CHANGED_WHILE_READ = 1

export function tarPacker(root: string, format: Format): Packer {
  const compressor = COMPRESSORS[format]
  const tar = sh`tar ${compressor && `--${compressor}`}`
  const NAMED = sh`--no-recursion --null --no-unquote -T -`
  const advice = 'GNU tar is not on this host. Install the package tar in an earlier task.'
  return {
    programs: lines([
      sh`case $(tar --version 2>&1) in *GNU*) ;; *) echo ${advice} >&2; exit 1;; esac`,
      compressor !== undefined && needs(compressor),
    ]),
    async pack(host, names, file) {
      const completed = await host.run(from(root, sh`${tar} -c -f ${file} ${NAMED}`), { stdin: nameList(names) })
      if (completed.status === CHANGED_WHILE_READ) host.warn(completed.stderr.toString().trim())
      else if (completed.status !== 0) throw failureOf(completed)
    },
    async compare(host, names, file) {
      // From stdin, tar does not guess at another compression.
      const listed = await listing(host, from(root, sh`${tar} -t --quoting-style=literal -f - <${file}`))
      const holding = holdingOf(listed, names)
      if (holding === 'other' || names.length === 0) return holding
      const script = from(root, sh`${tar} --compare -f ${file} ${holding === 'more' && NAMED} >/dev/null`)
      return (await succeeds(host, script, holding === 'more' ? nameList(names) : undefined)) ? holding : 'other'
    },
  }
}

/** zip declines to write an archive with nothing in it, and unzip to list one. */
const EMPTY_ZIP = Buffer.concat([Buffer.from('PK\x05\x06'), Buffer.alloc(18)])

/** unzip takes every name for a pattern. */
const forUnzip = (name: string) => name.replace(/[*?[\\]|^-/g, '\\$&')

/** The archive's own name would be a pattern too, and one that cannot be escaped. */
const reading = (file: string, script: Script) => sh`exec 3<${file}; ${script}`
const OPENED = '/dev/fd/3'

export function zipPacker(root: string): Packer {
  return {
    programs: lines([needs('zip'), needs('unzip')]),
    async pack(host, names, file) {
      const paths = names.map((name) => `./${name}`)
      if (names.length === 0) await host.output(sh`cat >${file}`, { stdin: EMPTY_ZIP })
      else await host.output(from(root, sh`zip -q -nw -MM ${file} -@`), { stdin: nameList(paths, '\n') })
    },
    async compare(host, names, file) {
      const list = sh`[ "$(wc -c <${file})" -eq ${EMPTY_ZIP.length} ] || unzip -Z1 ${OPENED}`
      const listed = await listing(host, from(root, reading(file, list)))
      const [holding, wanted] = [holdingOf(listed, names), new Set(names)]
      const files = listed?.filter((name) => wanted.has(name) && !name.endsWith('/')) ?? []
      if (holding === 'other' || files.length === 0) return holding
      const sum = async (script: Script, given: readonly string[], failure: string) =>
        host.output(from(root, sh`{ ${script} || echo ${failure}; } | sha256sum`), { stdin: nameList(given) })
      const unzip = sh`unzip -p ${OPENED}`
      const packed = await (holding === 'same'
        ? sum(reading(file, unzip), [], 'unzip')
        : sum(reading(file, sh`xargs -0 ${unzip}`), files.map(forUnzip), 'unzip'))
      const paths = files.map((name) => `./${name}`)
      return packed === (await sum(sh`xargs -0 cat`, paths, 'cat')) ? holding : 'other'
    },
  }
}

/** For a single file, which is compressed as it is. `undefined` for a format that always makes an archive. */
export function compressingPacker(root: string, format: Format): Packer | undefined {
  const program = COMPRESSORS[format]
  if (program === undefined) return undefined
  return {
    programs: needs(program),
    pack: async (host, [name], file) => void (await host.output(from(root, sh`${program} -c <${name} >${file}`))),
    async compare(host, [name], file) {
      const script = sameOutput(sh`${program} -d -c <${file}`, sh`cat <${name}`)
      return (await succeeds(host, from(root, script))) ? 'same' : 'other'
    },
  }
}
