import { hostPath, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import { requireFile } from '../../../jinja/index.ts'
import { parseJson } from '../../../python/json.ts'
import type { Host } from '../../sdk/host.ts'
import { applyDecision, hostModule } from '../../sdk/host-module.ts'
import type { ModuleResult } from '../../sdk/module.ts'
import { type Arguments, anything, boolean, integer, listOf, oneOf, path, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { secondsSince } from '../commands/clock.ts'
import { SKIPPED_IN_CHECK_MODE, withFields } from '../shared/decisions.ts'
import { attributeParams, ensureAttributes } from '../shared/file-attributes.ts'
import { inside } from '../shared/list-tree.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { withScratch } from '../shared/scratch.ts'
import { writeFile } from '../shared/write-file.ts'
import { headersFor, nameOfReply } from './get-url.ts'
import { headerOf } from './http/exchange.ts'
import { cookieText, type Fetched, fetchUrl, httpParams, summaryOf } from './http/fetch-url.ts'
import { BODY_FORMATS, encodeBody } from './uri-body.ts'

const params = {
  ...httpParams,
  method: text().default('GET'),
  body: anything(),
  body_format: oneOf(...BODY_FORMATS).default('raw'),
  src: path().describe('A file to send as the body.'),
  remote_src: boolean().default(false).describe('`src` is on the host.'),
  status_code: listOf(integer())
    .default([200])
    .describe('The statuses that count as success. -1 stands for no answer.'),
  return_content: boolean().default(false).describe('Return the body as `content`. JSON is always returned as `json`.'),
  follow_redirects: oneOf('safe', 'all', 'none', 'urllib2', 'yes', 'no')
    .default('safe')
    .describe('`safe` follows for GET and HEAD.'),
  timeout: integer().default(30).describe('Seconds of silence after which to give up.'),
  dest: path().describe('A file or folder on the host to save the body in.'),
  force: boolean().default(false).aliases('thirsty').describe('Take no answer from a cache.'),
  creates: path().describe('Do nothing if this path exists.'),
  removes: path().describe('Do nothing unless this path exists.'),
  ca_path: path().describe('A file of certificates to trust.'),
  unix_socket: path(),
  ...attributeParams,
}

type Args = Arguments<typeof params>

async function bodyOf(host: Host, { body, body_format, src, remote_src }: Args) {
  const { surroundings } = host.scope
  if (!src) return body === undefined ? undefined : encodeBody(body, body_format, surroundings)
  const type = body_format === 'json' ? 'application/json' : 'application/x-www-form-urlencoded'
  if (!remote_src) return { type, bytes: surroundings.readFile(requireFile(src, 'files', surroundings)) }
  const found = await observePath(host, src, { follow: true })
  if (!found.access.read) throw new TaskFailure(`Unable to open source file ${found.path}`, { elapsed: 0 })
  return { type, bytes: { hostFile: found.realPath } }
}

function redirectRule({ follow_redirects: rule }: Args, method: string): (status: number) => boolean {
  const safe = method === 'GET' || method === 'HEAD'
  if (rule === 'urllib2') return (status) => safe || (method === 'POST' && status <= 303)
  return () => rule === 'all' || rule === 'yes' || (rule === 'safe' && safe)
}

function bodyFields(reply: Fetched, body: Buffer, wanted: boolean): Fields {
  const type = headerOf(reply, 'content-type') ?? ''
  const content = body.toString(/charset="?(iso-8859-1|latin-?1)\b/i.test(type) ? 'latin1' : 'utf8')
  const fields = { content: wanted ? content : undefined }
  try {
    return /^[^;]*[/+](json|javascript)\s*(;|$)/i.test(type) ? { ...fields, json: parseJson(content) } : fields
  } catch {
    return fields
  }
}

function replyFields(reply: Fetched): Fields {
  const headers = new Map<string, string>()
  for (const [name, value] of reply.headers) {
    const key = name.replaceAll('-', '_')
    headers.set(key, headers.has(key) ? `${headers.get(key)}, ${value}` : value)
  }
  // A server must not be able to set the keys that steer the run.
  for (const key of headers.keys()) {
    if (/^(ansible_|(failed|skipped|changed|unreachable|rc|results)$)/.test(key)) headers.delete(key)
  }
  const location = headers.get('location')
  if (location && URL.canParse(location, reply.url)) headers.set('location', new URL(location, reply.url).href)
  const { status, url, redirected, cookies } = reply
  const jar = status >= 200 && status < 300 && { cookies: new Map(cookies), cookies_string: cookieText(cookies) }
  return { ...Object.fromEntries(headers), ...jar, status, url, redirected, msg: summaryOf(reply) }
}

async function request(host: Host, args: Args, saving?: { old: FoundPath; saveTo: string }): Promise<ModuleResult> {
  const [start, method, body] = [Date.now(), args.method.toUpperCase(), await bodyOf(host, args)]
  if (!/^[A-Z]+$/.test(method)) throw new TaskFailure(`method must be one word, such as GET, not ${args.method}`)
  const headers = headersFor(args.headers, args.force, saving?.old)
  if (body && (!headers.has('content-type') || args.body_format === 'form-multipart')) {
    headers.set('content-type', body.type)
  }
  const follows = redirectRule(args, method)
  const reply = await fetchUrl(host, args.url, {
    ...args,
    method,
    headers,
    body: body?.bytes,
    follows,
    saveTo: saving?.saveTo,
  })

  const look = { literal: true, content: args.return_content || /json/.test(headerOf(reply, 'content-type') ?? '') }
  const received = saving ? (await observePath(host, saving.saveTo, look)).content : reply.body
  const content = bodyFields(reply, received ?? Buffer.alloc(0), args.return_content)
  const fields = { ...replyFields(reply), ...content, elapsed: secondsSince(start), changed: false }
  if (!args.status_code.includes(reply.status)) {
    const msg = `Status code was ${reply.status} and not [${args.status_code.join(', ')}]: ${summaryOf(reply)}`
    return { fields: { ...fields, msg, failed: true, path: saving?.old.path } }
  }
  if (!saving || reply.status < 0) return { fields }

  const { old, saveTo } = saving
  const inFolder = old.status?.kind === 'directory'
  const target = inFolder
    ? await observePath(host, inside(old.path, nameOfReply(reply)), { literal: true, follow: true })
    : old
  const decision =
    reply.status === 304 ? ensureAttributes(target, args) : { changes: [writeFile(target, { hostFile: saveTo }, args)] }
  return applyDecision(
    host,
    withFields(decision, { ...fields, path: target.path, changed: decision.changes.length > 0 }),
  )
}

export const uri = hostModule({
  name: 'uri',
  summary: 'Make an HTTP request from the host.',
  needsHost: 'sometimes',
  notes: ['On a host it needs `curl`. A login is not passed on to another server after a redirect.'],
  params,

  async act(host, args) {
    atMostOne(args, 'body', 'src')
    if (host.check) return SKIPPED_IN_CHECK_MODE
    const { creates, removes, dest } = args
    const exists = async (path: string) => (await host.run(sh`[ -e ${hostPath(path)} ]`)).status === 0
    const skip = (why: string) => ({
      fields: { changed: false, stdout: `skipped, since ${why}`, stdout_lines: [`skipped, since ${why}`] },
    })
    if (creates && (await exists(creates))) return skip(`'${creates}' exists`)
    if (removes && !(await exists(removes))) return skip(`'${removes}' does not exist`)
    if (!dest) return request(host, args)
    const old = await observePath(host, dest, { follow: true })
    return withScratch(host, (folder) => request(host, args, { old, saveTo: `${folder}/body` }))
  },
})
