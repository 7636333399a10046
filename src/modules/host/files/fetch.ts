import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createWriteStream } from 'node:fs'
import { chmod, mkdir, realpath, rename, rm, stat } from 'node:fs/promises'
import { basename, dirname, join, posix, resolve, sep } from 'node:path'
import { finished } from 'node:stream/promises'
import { sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, path } from '../../sdk/params.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { controllerPath, digestFile } from './source.ts'

const params = {
  src: path().required().describe('A file on the host.'),
  dest: path().required().describe('A folder on the controller. The file goes to `DEST/HOST/SRC`.'),
  flat: boolean().default(false).describe('`dest` names the file itself, or its folder if it ends in `/`.'),
  fail_on_missing: boolean().default(true),
  validate_checksum: boolean().default(true).describe('Fail if the file changed while it was being fetched.'),
}

type Args = Arguments<typeof params>

function destinationOf({ dest, flat }: Args, src: string, host: Host): string {
  const base = controllerPath(dest, host.scope.surroundings)
  if (flat && !dest.endsWith('/')) return base
  const file = flat ? join(base, posix.basename(src)) : join(base, host.name, src)
  // The host had a say in `src`, and must not choose a place outside `dest`.
  if (!resolve(file).startsWith(join(base, sep))) throw new TaskFailure(`${src} would be saved outside ${base}`)
  return file
}

/** The old file stays until the new one is whole. */
async function receive(host: Host, { realPath, checksum }: FoundPath, dest: string, validate: boolean) {
  const file = await realpath(dest).catch(() => dest)
  const old = await stat(file).catch(() => undefined)
  await mkdir(dirname(file), { recursive: true })
  const partial = join(dirname(file), `.${basename(file).slice(0, 50)}.${randomBytes(6).toString('hex')}`)
  const stdout = createWriteStream(partial, { flags: 'wx', mode: old ? 0o600 : 0o666 })
  try {
    await once(stdout, 'open')
    const sending = host.output(sh`exec cat <${literalPath(realPath)}`, { stdout }).then(() => stdout.end())
    await Promise.all([sending, finished(stdout)])
    const sums = await digestFile(partial)
    if (validate && sums.sha1 !== checksum) {
      const hint = 'The file changed meanwhile. To take it all the same, add validate_checksum: false.'
      throw new TaskFailure('checksum mismatch', { checksum: sums.sha1, remote_checksum: checksum, dest }, { hint })
    }
    if (old) await chmod(partial, old.mode)
    await rename(partial, file)
    return sums
  } finally {
    stdout.destroy()
    await rm(partial, { force: true })
  }
}

function problemWith({ status, checksum }: FoundPath): string | undefined {
  if (!status) return 'the remote file does not exist'
  if (status.kind === 'directory') return 'the remote file is a directory'
  return checksum ? undefined : 'the remote file is not readable'
}

export const fetch = hostModule({
  name: 'fetch',
  summary: 'Copy a file from the host to the controller.',
  params,

  async act(host, args) {
    if (host.check) return SKIPPED_IN_CHECK_MODE
    const found = await observePath(host, args.src, { follow: true, checksum: { algorithm: 'sha1' } }).catch(
      (error) => {
        if (error instanceof TaskFailure && !args.fail_on_missing) return error
        throw error
      },
    )
    if (found instanceof TaskFailure)
      return { fields: { changed: false, file: args.src, msg: `${found.message}, ignored` } }
    const [file, problem] = [found.path, problemWith(found)]
    if (problem && args.fail_on_missing) throw new TaskFailure(`${problem}: ${file}`)
    if (problem) return { fields: { changed: false, file, msg: `${problem}, not transferring, ignored` } }

    const dest = destinationOf(args, file, host)
    const present = await stat(dest).catch(() => undefined)
    if (present?.isDirectory()) {
      throw new TaskFailure(`${dest} is a directory`, {}, { hint: 'To fetch into it, end dest with a slash.' })
    }
    const old = present && (await digestFile(dest))
    if (old && old.sha1 === found.checksum) {
      return { fields: { changed: false, file, dest, checksum: old.sha1, md5sum: old.md5 } }
    }
    const { sha1, md5 } = await receive(host, found, dest, args.validate_checksum)
    const sums = { checksum: sha1, md5sum: md5, remote_checksum: found.checksum, remote_md5sum: null }
    return { fields: { changed: true, file, dest, ...sums } }
  },
})
