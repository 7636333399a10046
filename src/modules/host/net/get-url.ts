import { posix } from 'node:path'
import { TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { Host } from '../../sdk/host.ts'
import { applyDecision, hostModule } from '../../sdk/host-module.ts'
import type { ModuleResult } from '../../sdk/module.ts'
import { type Arguments, boolean, integer, path, text } from '../../sdk/params.ts'
import { secondsSince } from '../commands/clock.ts'
import { withFields } from '../shared/decisions.ts'
import { attributeParams, ensureAttributes } from '../shared/file-attributes.ts'
import { attributeDifference } from '../shared/file-difference.ts'
import { statusFields } from '../shared/file-status.ts'
import { inside } from '../shared/list-tree.ts'
import { type FoundPath, md5Of, observePath } from '../shared/observe-path.ts'
import type { Algorithm } from '../shared/path-script.ts'
import { withScratch } from '../shared/scratch.ts'
import { backupParam, writeFile } from '../shared/write-file.ts'
import { headerOf } from './http/exchange.ts'
import { type Fetched, fetchUrl, httpParams, summaryOf } from './http/fetch-url.ts'
import { type Checksum, expectedChecksum, nameInUrl } from './url-checksum.ts'

const params = {
  ...httpParams,
  dest: path().required().describe('The file, or a folder in which the server names it.'),
  checksum: text().describe(
    'As `sha256:SUM`, or `sha256:URL` of a list of sums. A file that has it is not fetched again.',
  ),
  sha256sum: text().describe('From old releases: the same as `checksum: sha256:SUM`.'),
  force: boolean()
    .default(false)
    .aliases('thirsty')
    .describe('Fetch even if the server says that nothing has changed.'),
  timeout: integer().default(10).describe('Seconds of silence after which to give up.'),
  tmp_dest: path().describe('The folder on the host that holds the download until it is checked.'),
  backup: backupParam,
  ...attributeParams,
}

type Args = Arguments<typeof params>

/** What the server calls the file. */
export function nameOfReply(reply: Fetched): string {
  const [, quoted, bare] = /filename=(?:"([^"]*)"|([^;\s]+))/i.exec(headerOf(reply, 'content-disposition') ?? '') ?? []
  return posix.basename(quoted ?? bare ?? '').replace(/^\.\.?$/, '') || nameInUrl(reply.url) || 'index.html'
}

export function headersFor(given: ReadonlyMap<string, string> | undefined, force: boolean, old: FoundPath | undefined) {
  const headers = new Map(given)
  if (force) {
    headers.set('cache-control', 'no-cache')
  } else if (old?.status?.kind === 'file') {
    headers.set('if-modified-since', new Date(old.status.modified * 1000).toUTCString())
  }
  return headers
}

async function install(
  host: Host,
  args: Args,
  file: string,
  dest: string,
  expected: Checksum | undefined,
  fields: Fields,
) {
  const sum = (path: string, algorithm: Algorithm) =>
    observePath(host, path, { literal: true, follow: true, checksum: { algorithm } })
  const [fresh, md5, checked, old] = await Promise.all([
    sum(file, 'sha1'),
    md5Of(host, file, { literal: true }),
    expected && sum(file, expected.algorithm),
    sum(dest, 'sha1'),
  ])
  const sums = { ...fields, dest, src: file, checksum_src: fresh.checksum, checksum_dest: old.checksum ?? null }
  if (expected && checked?.checksum !== expected.value) {
    const message = `The checksum of ${args.url} is ${checked?.checksum}, not ${expected.value}`
    throw new TaskFailure(message, { ...sums, msg: message, status_code: undefined, ...statusFields(old.status) })
  }
  const differences = [attributeDifference(dest, { sha1: [old.checksum ?? 'none', fresh.checksum] })]
  const decision =
    old.checksum === fresh.checksum
      ? ensureAttributes(old, args)
      : { changes: [writeFile(old, { hostFile: file }, args)], differences }
  return applyDecision(host, withFields(decision, { ...sums, md5sum: md5 ?? null }))
}

async function fetchInto(
  host: Host,
  args: Args,
  old: FoundPath,
  expected: Checksum | undefined,
  saveTo?: string,
): Promise<ModuleResult> {
  const start = Date.now()
  // A file with the wrong checksum must be fetched, however new it is.
  const headers = headersFor(args.headers, args.force || expected !== undefined, old)
  const reply = await fetchUrl(host, args.url, { ...args, headers, saveTo, method: saveTo ? 'GET' : 'HEAD' })
  const fields = {
    url: args.url,
    dest: old.path,
    elapsed: secondsSince(start),
    status_code: reply.status,
    msg: summaryOf(reply),
  }
  if (reply.status === 304) return applyDecision(host, withFields(ensureAttributes(old, args), fields))
  if (reply.status !== 200) {
    const response = reply.status < 0 ? { status_code: undefined } : { response: fields.msg }
    throw new TaskFailure(fields.msg, { ...fields, ...response, ...statusFields(old.status) })
  }
  const dest = old.status?.kind === 'directory' ? inside(old.path, nameOfReply(reply)) : old.path
  if (saveTo) return install(host, args, saveTo, dest, expected, fields)
  return {
    fields: { ...fields, dest, changed: true, ...statusFields(old.status?.kind === 'file' ? old.status : undefined) },
  }
}

export const getUrl = hostModule({
  name: 'get_url',
  summary: 'Download a file to the host.',
  needsHost: 'sometimes',
  notes: ['It needs `curl` on the host. A login is not passed on to another server after a redirect.'],
  params,

  async act(host, args) {
    if (args.sha256sum) host.warn('Ansible no longer takes the parameter "sha256sum"', 'Write checksum: sha256:SUM.')
    const given = args.checksum || (args.sha256sum && `sha256:${args.sha256sum}`)
    const expected = given ? await expectedChecksum(host, given, args.url, args) : undefined
    const old = await observePath(host, args.dest, { follow: true, checksum: expected })
    if (expected && !args.force && old.checksum === expected.value) {
      const decision = ensureAttributes(old, args)
      const msg = `file already exists${decision.changes.length > 0 ? ' but file attributes changed' : ''}`
      const fields = { msg, url: args.url, dest: old.path, elapsed: 0, checksum_dest: null, checksum_src: null }
      return applyDecision(host, withFields(decision, fields))
    }
    if (host.check) return fetchInto(host, args, old, expected)
    return withScratch(host, (folder) => fetchInto(host, args, old, expected, `${folder}/download`), args.tmp_dest)
  },
})
