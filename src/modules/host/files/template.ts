import { statSync } from 'node:fs'
import { basename } from 'node:path'
import { interruptibly, until } from '../../../computing/heed.ts'
import { renderFile, requireFile } from '../../../jinja/index.ts'
import { bytesFromText } from '../../../python/surrogate-escape.ts'
import { isVaultFile } from '../../../vault/vault.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, oneOf, path, refused, text } from '../../sdk/params.ts'
import { withFields } from '../shared/decisions.ts'
import { inside } from '../shared/list-tree.ts'
import { writesTo } from '../shared/path-names.ts'
import { sourceOfBytes } from './source.ts'
import { ANY_SMALL_SOURCE, decideTransfer, type Extent, observeDestination, transferParams } from './transfer.ts'

const NEWLINES = { '\\n': '\n', '\\r': '\r', '\\r\\n': '\r\n' } as const

function observeTarget(
  host: Host,
  file: string,
  args: { dest: string; follow: boolean; force: boolean },
  source: Extent,
) {
  const name = basename(file)
  const dest = args.dest.endsWith('/') ? inside(args.dest, name) : args.dest
  return observeDestination(host, dest, source, args, { orInside: name })
}

export const template = hostModule({
  name: 'template',
  summary: 'Render a Jinja template from the controller into a file on the host.',
  templateParam: 'src',
  params: {
    src: path().required().describe('Looked for in `templates/` of the role and of the playbook, then beside them.'),
    ...transferParams,
    trim_blocks: boolean().default(true).describe('Drop the first newline after a block tag.'),
    lstrip_blocks: boolean().default(false).describe('Drop the spaces in front of a block tag.'),
    newline_sequence: oneOf('\\n', '\\r', '\\r\\n')
      .oldChoices({ '\n': '\\n', '\r': '\\r', '\r\n': '\\r\\n' })
      .default('\\n'),
    variable_start_string: text(),
    variable_end_string: text(),
    block_start_string: text(),
    block_end_string: text(),
    comment_start_string: text(),
    comment_end_string: text(),
    output_encoding: refused('Templates are written as UTF-8. Convert the file with iconv.', 'utf-8', 'utf8'),
  },
  reads: (host, args) =>
    observeTarget(host, requireFile(args.src, 'templates', host.scope.surroundings), args, ANY_SMALL_SOURCE),

  async observe(host, args) {
    const { scope } = host
    const file = requireFile(args.src, 'templates', scope.surroundings)
    const options = {
      trimBlocks: args.trim_blocks,
      lstripBlocks: args.lstrip_blocks,
      newlineSequence: NEWLINES[args.newline_sequence],
      variableStart: args.variable_start_string,
      variableEnd: args.variable_end_string,
      blockStart: args.block_start_string,
      blockEnd: args.block_end_string,
      commentStart: args.comment_start_string,
      commentEnd: args.comment_end_string,
      name: args.src,
      destination: args.dest,
    }
    const rendered = await interruptibly(() => renderFile(file, scope, options), until(host.signal))
    const mode = args.mode === 'preserve' ? statSync(file).mode & 0o7777 : undefined
    const source = { ...sourceOfBytes(bytesFromText(rendered), mode), secret: host.diff && isVaultFile(file) }
    return { file, source, found: await observeTarget(host, file, args, source) }
  },

  writes: (args, { found }) => writesTo(found, args),

  decide(args, { file, source, found }) {
    const folders = args.dest.endsWith('/') ? { owner: args.owner, group: args.group } : undefined
    return withFields(decideTransfer(found, source, { ...args, folders }), { src: file })
  },
})
