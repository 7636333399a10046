// Files and folders to and from a host, placed as `cp -R` places them. A file arrives whole or not at all.

import {
  createReadStream,
  createWriteStream,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { PassThrough, Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { extractArchive } from '../core/archive.ts'
import { draftName, exists, isFile, isFolder } from '../core/disk.ts'
import { codeOf, MusterError, messageOf } from '../core/errors.ts'
import type { Completed, Shell } from './connection.ts'
import { hostPath, lines, resolvedPath, type Script, sh } from './script.ts'

const fail = (message: Script) => sh`{ printf '%s\n' ${message} >&2; exit 1; }`
const NEEDS_TAR = sh`command -v tar >/dev/null || ${fail(sh`'the host needs tar to copy a folder'`)}`

function outputOf({ status, stdout, stderr }: Completed): string {
  if (status === 0) return stdout.toString()
  const said = stderr.toString().trim() || `status ${status}`
  throw new MusterError(said, { hint: /permission denied|not permitted/i.test(said) ? 'Add --become.' : undefined })
}

/** This machine's own trouble, such as a full disk, fails the copy and not the command. */
function explained(error: unknown): never {
  throw codeOf(error) ? new MusterError(messageOf(error), { cause: error }) : error
}

/** `folder/.` stands for what the folder holds. */
const nameOf = (path: string) => (/^(\.\.?|~)?$/.test(basename(path)) ? '.' : basename(path))

/** Gives the path at which it arrived. */
export async function upload(shell: Shell, source: string, destination: string, signal: AbortSignal): Promise<string> {
  const place = lines([
    sh`to=${hostPath(destination)}`,
    destination.endsWith('/') && sh`mkdir -p "$to" || exit`,
    nameOf(source) !== '.' && sh`[ ! -d "$to" ] || to=\${to%/}/${nameOf(source)}`,
  ])
  const { script, stdin } = await (isFolder(source) ? sendFolder : sendFile)(source)
  const whole = lines([place, script, sh`printf %s "$to"`])
  return outputOf(await shell.run(whole, { stdin, signal }).catch(explained))
}

async function sendFile(source: string) {
  const { size, mode } = statSync(source)
  const script = sh`[ ! -d "$to" ] || ${fail(sh`"$to is a folder"`)}
[ ! -L "$to" ] || to=$(${resolvedPath(sh`"$to"`)}) || ${fail(sh`'the link at the destination cannot be followed'`)}
[ -d "$(dirname "$to")" ] || ${fail(sh`"there is no folder $(dirname "$to")"`)}
draft=$(dirname "$to")/${draftName()}
trap 'rm -f "$draft"' EXIT; trap 'exit 1' HUP TERM
if [ -e "$to" ]; then
  [ -f "$to" ] || ${fail(sh`"$to is not a regular file"`)}
  cp -p "$to" "$draft"
else
  (umask 077; true >"$draft") && chmod ${((mode & 0o755) | 0o200).toString(8)} "$draft"
fi || exit
cat >"$draft" || exit
[ $(wc -c <"$draft") -eq ${size} ] || ${fail(sh`'the file changed while it was copied'`)}
mv -f "$draft" "$to" || exit`
  return { script, stdin: createReadStream(source) }
}

async function sendFolder(source: string) {
  const { create } = await import('tar')
  // Without `.` itself, a folder that is there already keeps its owner and mode.
  const names = readdirSync(source).map((name) => `./${name}`)
  const stdin = names.length > 0 ? Readable.from(create({ cwd: source, strict: true }, names)) : undefined
  return { script: lines([NEEDS_TAR, sh`mkdir -p "$to" && cd "$to" || exit`, stdin && sh`tar -xof - || exit`]), stdin }
}

/** Gives the path at which it arrived. The host is not trusted to say where anything goes, so links are followed there. */
export async function download(
  shell: Shell,
  source: string,
  destination: string,
  signal: AbortSignal,
): Promise<string> {
  const from = hostPath(source)
  const look = sh`if [ -d ${from} ]; then ${NEEDS_TAR}; echo folder; else ls -ldL ${from}; fi`
  const found = outputOf(await shell.run(look, { signal }))
  const isInside = destination.endsWith('/') || isFolder(destination)
  const target = isInside ? join(destination, nameOf(source)) : destination

  async function receive(script: Script, take: (bytes: Readable) => Promise<unknown>) {
    const stdout = new PassThrough()
    const running = shell.run(script, { stdout, signal }).finally(() => stdout.end())
    const taking = take(stdout).catch((error) => {
      stdout.destroy(error)
      throw error
    })
    const [ran, took] = await Promise.allSettled([running, taking])
    if (ran.status === 'rejected') throw ran.reason
    outputOf(ran.value)
    if (took.status === 'rejected') throw took.reason
  }

  async function receiveFile() {
    const file = exists(target) ? realpathSync(target) : target
    if (exists(file) && !isFile(file)) throw new MusterError(`${target} is not a regular file`)
    if (!isFolder(dirname(file))) throw new MusterError(`there is no folder ${dirname(file)}`)
    const draft = join(dirname(file), draftName())
    const hostsMode = [...found.slice(1, 10)].reduce((bits, letter) => bits * 2 + Number(!/[-ST]/.test(letter)), 0)
    const mode = exists(file) ? statSync(file).mode : hostsMode | 0o600
    try {
      await receive(sh`cat ${from}`, (bytes) => pipeline(bytes, createWriteStream(draft, { flags: 'wx', mode })))
      renameSync(draft, file)
    } finally {
      rmSync(draft, { force: true })
    }
  }

  try {
    if (found === 'folder\n' || isInside) mkdirSync(found === 'folder\n' ? target : destination, { recursive: true })
    if (found === 'folder\n') await receive(sh`cd ${from} && tar -chf - .`, (bytes) => extractArchive(bytes, target))
    else await receiveFile()
  } catch (error) {
    explained(error)
  }
  return target
}
