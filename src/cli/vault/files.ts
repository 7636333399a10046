// The subcommands of `muster vault` that work on whole files. Every file is read and opened before any is written.
import { lstatSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { isFolder, readBytes } from '../../core/disk.ts'
import { EXIT, MusterError } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { edited } from '../../vault/editor.ts'
import { type Replacement, replaceFiles } from '../../vault/replace-files.ts'
import { isVault } from '../../vault/vault.ts'
import { type Invocation, withInvocation } from '../invocation.ts'
import { type KeyFlags, newSealer, opener, requireVault, sealer } from './keyring.ts'

interface Flags extends KeyFlags {
  readonly output?: string | undefined
}

const STREAM = '-'

const command =
  (work: (files: readonly string[], flags: Flags, invocation: Invocation) => Promise<unknown>) =>
  (files: readonly string[], flags: Flags) =>
    withInvocation(flags, async (invocation) => {
      if (flags.output !== undefined && files.length > 1) throw new MusterError('--output takes one file, not several')
      await work([...new Set(files)], flags, invocation)
      return EXIT.done
    })

const nameOf = (file: string) => (file === STREAM ? 'the input' : file)

/** With no file, the standard input. */
function readAll(files: readonly string[]) {
  const read = async (file: string) => ({
    file,
    stored: file === STREAM ? await buffer(process.stdin) : readBytes(file),
  })
  return Promise.all((files.length > 0 ? files : [STREAM]).map(read))
}

function deliver(results: readonly Replacement[], done: string): void {
  const files = results.filter(({ path }) => path !== STREAM && path !== '/dev/stdout')
  replaceFiles(files)
  for (const each of results) if (!files.includes(each)) process.stdout.write(each.content)
  for (const { path } of files) process.stderr.write(`${done} ${path}\n`)
}

async function openAll(files: readonly string[], flags: Flags, invocation: Invocation) {
  const all = await readAll(files)
  for (const { file, stored } of all) requireVault(stored, nameOf(file))
  const open = await opener(flags, invocation)
  return all.map(({ file, stored }) => ({ file, stored, ...open(stored, nameOf(file)) }))
}

export const encrypt = command(async (files, flags, invocation) => {
  const all = await readAll(files)
  const sealed = all.find(({ stored }) => isVault(stored))
  if (sealed)
    throw new MusterError(`${nameOf(sealed.file)} is encrypted already`, {
      hint: 'For another password, use "muster vault rekey".',
    })
  const seal = await sealer(flags, invocation)
  const results = all.map(({ file, stored }) => {
    const path = flags.output ?? file
    if (path === file && file !== STREAM && statSync(file).nlink > 1) {
      invocation.emit(warningEvent(`${file} has another hard link, under which it stays plain text`))
    }
    return { path, content: seal(stored), wipesOld: path === file }
  })
  deliver(results, 'Encrypted')
})

export const decrypt = command(async (files, flags, invocation) => {
  const all = await openAll(files, flags, invocation)
  deliver(
    all.map(({ file, content }) => ({ path: flags.output ?? file, content, isPrivate: true })),
    'Decrypted',
  )
})

export const view = command(async (files, flags, invocation) => {
  for (const { content } of await openAll(files, flags, invocation)) process.stdout.write(content)
})

export const rekey = command(async (files, flags, invocation) => {
  const all = await openAll(files, flags, invocation)
  const seal = await newSealer(flags, invocation)
  deliver(
    all.map(({ file, content }) => ({ path: file, content: seal(content) })),
    'Rekeyed',
  )
})

export const create = command(async ([path = ''], flags, invocation) => {
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new MusterError(`${path} exists already`, { hint: 'Use "muster vault edit" or "encrypt".' })
  if (!isFolder(dirname(path))) throw new MusterError(`there is no folder ${dirname(path)}`)
  const seal = await sealer(flags, invocation)
  save({ path, content: seal(await edited(Buffer.alloc(0), path)) }, 'Created')
})

export const edit = command(async (files, flags, invocation) => {
  for (const { file, stored, content, seal: asItWas } of await openAll(files, flags, invocation)) {
    const relabels = flags['encrypt-vault-id'] !== undefined
    const seal = relabels ? await sealer(flags, invocation) : asItWas
    const after = await edited(content, file)
    if (after.equals(content) && !relabels) continue
    if (readBytes(file).equals(stored)) {
      save({ path: file, content: seal(after) }, 'Saved')
    } else {
      const aside = `${file}.${process.pid}.edited`
      save({ path: aside, content: seal(after) }, 'Saved')
      throw new MusterError(`${file} changed while you edited it, and is left as it is`, {
        hint: `Your version is in ${aside}.`,
      })
    }
  }
})

/** What was typed must not be lost with the file that cannot be written. */
function save(replacement: Replacement, done: string): void {
  try {
    deliver([replacement], done)
  } catch (error) {
    process.stdout.write(replacement.content)
    if (error instanceof MusterError) error.hint = 'Your version is printed above, encrypted. Save it in a file.'
    throw error
  }
}
