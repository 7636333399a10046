import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { hostPath } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { requireFile } from '../../../jinja/index.ts'
import { decodeEscapes } from '../../../python/escapes.ts'
import { compileRegex } from '../../../python/regex.ts'
import { isVaultFile } from '../../../vault/vault.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, path, text } from '../../sdk/params.ts'
import { withFields } from '../shared/decisions.ts'
import { secretDifference } from '../shared/file-difference.ts'
import { withFinalNewline } from '../shared/file-text.ts'
import { inside, listTree } from '../shared/list-tree.ts'
import { observeFile } from '../shared/observe-path.ts'
import { ensureContent, writeParams } from '../shared/write-file.ts'
import { sourceOfBytes } from './source.ts'

const params = {
  src: path().required().describe('A folder of fragments, which are joined in the order of their names.'),
  dest: path().required(),
  remote_src: boolean().default(true).describe('`src` is on the host.'),
  regexp: text().describe('Take only the fragments whose names match.'),
  ignore_hidden: boolean().default(false).describe('Leave out names that start with a dot.'),
  delimiter: text().describe('A line to put between the fragments. `\\n` and `\\t` in it are read as escapes.'),
  decrypt: boolean().default(true).describe('Decrypt fragments on the controller that are vaults.'),
  ...writeParams,
}

type Args = Arguments<typeof params>

interface Fragment {
  readonly bytes: Buffer
  readonly secret?: boolean
}

function chosen(names: readonly string[], { regexp, ignore_hidden }: Args): string[] {
  const wanted = (name: string) =>
    !(ignore_hidden && name.startsWith('.')) && (!regexp || compileRegex(regexp).search(name))
  return names.filter(wanted).sort()
}

async function fragmentsOnHost(host: Host, args: Args): Promise<Fragment[]> {
  const { root, entries, complaints } = await listTree(host, hostPath(args.src), { depth: 1 })
  if (!entries || complaints) throw new TaskFailure(`Source (${root}) is not a readable directory`)
  const read = (name: string) => observeFile(host, inside(root, name), { literal: true })
  const found = await Promise.all(
    chosen(
      entries.map(({ name }) => name),
      args,
    ).map(read),
  )
  return found.flatMap(({ content }) => (content ? [{ bytes: content }] : []))
}

function fragmentsOnController(host: Host, args: Args): Fragment[] {
  const { surroundings } = host.scope
  const folder = requireFile(args.src, 'files', surroundings)
  if (!statSync(folder).isDirectory()) throw new TaskFailure(`Source (${folder}) is not a directory`)
  return chosen(readdirSync(folder), args)
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) =>
      args.decrypt && isVaultFile(file)
        ? { bytes: surroundings.readFile(file), secret: true }
        : { bytes: readFileSync(file) },
    )
}

function joined(fragments: readonly Buffer[], delimiter = ''): Buffer {
  const between = withFinalNewline(delimiter.replace(/\\[ntr\\]/g, decodeEscapes))
  const after = (fragment: Buffer) => Buffer.from((fragment.at(-1) === 0x0a ? '' : '\n') + between)
  return Buffer.concat(fragments.flatMap((fragment) => [fragment, after(fragment)]).slice(0, -1))
}

export const assemble = hostModule({
  name: 'assemble',
  summary: 'Join a folder of fragments into one file.',
  params,

  observe: (host, args) =>
    Promise.all([
      args.remote_src ? fragmentsOnHost(host, args) : fragmentsOnController(host, args),
      observeFile(host, args.dest),
    ]),

  decide(args, [fragments, found]) {
    const content = joined(
      fragments.map(({ bytes }) => bytes),
      args.delimiter,
    )
    const { sha1, md5 } = sourceOfBytes(content)
    const fields = { src: args.src, dest: found.path, checksum: sha1, md5sum: md5, msg: 'OK' }
    const decision = withFields(ensureContent(found, content, args), fields)
    const hidden = decision.changes.length > 0 && fragments.some(({ secret }) => secret)
    return hidden ? { ...decision, differences: [secretDifference(found.path)] } : decision
  },
})
