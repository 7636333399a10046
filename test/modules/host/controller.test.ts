import { once } from 'node:events'
import { createServer } from 'node:http'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { directDialer } from '../../../src/core/dialer.ts'
import { toDict } from '../../../src/core/value.ts'
import { waitFor } from '../../../src/modules/host/commands/wait-for.ts'
import { tasksOn } from './tasks.ts'

const tasks = tasksOn()
const server = createServer((request, response) => {
  const { url, headers } = request
  if (url === '/echo') {
    request.pipe(response.setHeader('content-type', headers['content-type']))
  } else if (url === '/away') {
    response.writeHead(302, { location: 'http://other.test/' }).end()
  } else if (url === '/loop') {
    response.writeHead(302, { location: '/loop' }).end()
  } else if (url !== '/silent') {
    response.writeHead(200, { 'content-type': 'application/json', failed: 'yes' }).end(JSON.stringify(headers))
  }
})
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening').then(() => {}))
afterAll(async () => {
  server.close().closeAllConnections()
  await tasks.close()
})

/** As in the sandbox, names that exist nowhere else lead to the test's server. */
const dialer = {
  confined: true,
  dial: (_host, _port, options) => directDialer.dial('127.0.0.1', server.address().port, options),
}
const failing = (code: string) => ({
  confined: true,
  dial: () => Promise.reject(Object.assign(new Error(code), { code })),
})

describe('wait_for on the controller', () => {
  it.each([
    [failing('ECONNREFUSED'), {}, /connection refused.*nothing listens/],
    [failing('EHOSTUNREACH'), {}, /no route to host.*security group/],
    [dialer, { search_regex: 'SSH' }, /did not send the expected text/],
  ])('says on time-out how far it got (%#)', async (dialer, args, hint) => {
    const waiting = tasks.run('wait_for', { host: 'web.test', port: 22, timeout: 1, ...args }, { dialer })
    await expect(waiting).rejects.toMatchObject({
      message: expect.stringContaining('web.test:22'),
      hint: expect.stringMatching(hint),
    })
  })

  it.each([
    ['up', 22, false, true],
    ['up', 22, true, false],
    ['up', 80, false, false],
    ['run', 22, false, false],
  ])('under %s, for port %i and loggedIn %s, skips the delay: %s', async (mode, port, loggedIn, skips) => {
    // A delay that is kept outlasts the signal.
    const settings = {
      waitsForFirstLogin: mode === 'up',
      dialer,
      instances: { at: () => ({ loggedIn }) },
      signal: AbortSignal.timeout(skips ? 60_000 : 200),
    }
    const outcome = await tasks.run('wait_for', { host: 'web.test', port, delay: 3600 }, settings).then(
      () => 'met',
      (error) => error.name,
    )
    expect(outcome).toBe(skips ? 'met' : 'TimeoutError')
  })

  it('lets waits for ports overlap, but not plain sleeps', () => {
    expect(waitFor.overlap(toDict({ host: 'a', port: 22 }), tasks.context())).toBe('a:22')
    expect(waitFor.overlap(toDict({ timeout: 5 }), tasks.context())).toBeUndefined()
  })
})

describe('uri on the controller', () => {
  const get = (path: string, args = {}) => tasks.run('uri', { url: `http://web.test${path}`, ...args }, { dialer })

  it('goes through the dialer, and lets no header fail the task', async () => {
    const { json, failed } = await get('/')
    expect([json.get('host'), failed]).toEqual(['web.test', undefined])
  })

  it('does not pass a login on to another server', async () => {
    const login = { user: 'ada', password: 'lovelace', force_basic_auth: true }
    expect((await get('/', login)).json.has('authorization')).toBe(true)
    const { json } = await get('/away', login)
    expect([json.get('host'), json.has('authorization')]).toEqual(['other.test', false])
  })

  it.each([
    ['/silent', 'timed out'],
    ['/loop', 'too many redirects'],
  ])('gives up on %s', async (path, why) => {
    expect(await get(path, { timeout: 1 })).toMatchObject({
      failed: true,
      status: -1,
      msg: expect.stringContaining(why),
    })
  })

  it('sends a form that a standard parser reads', async () => {
    const body = { note: 'é', upload: { content: 'a\r\nb', filename: 'dir/a "b".txt', mime_type: 'text/csv' } }
    const { content, content_type } = await get('/echo', {
      method: 'POST',
      body_format: 'form-multipart',
      body,
      return_content: true,
    })
    const form = await new Response(content, { headers: { 'content-type': content_type } }).formData()
    const file = form.get('upload')
    expect([form.get('note'), file.name, file.type, await file.text()]).toEqual([
      'é',
      'a "b".txt',
      'text/csv',
      'a\r\nb',
    ])
  })

  it('refuses a header that would start another', async () => {
    await expect(get('/', { headers: { a: 'b\r\nc: d' } })).rejects.toThrow('line break')
  })
})

it.runIf(process.platform === 'linux')('wait_for sees a port drain once its last connection has gone', async () => {
  const { port } = server.address()
  const args = { port, state: 'drained', active_connection_states: ['ESTABLISHED'], timeout: 1 }
  const socket = await dialer.dial('', 0, { signal: AbortSignal.timeout(30_000) })
  await expect(tasks.run('wait_for', args)).rejects.toMatchObject({ hint: 'It still has 1 connection(s).' })
  await expect(tasks.run('wait_for', { ...args, exclude_hosts: ['127.0.0.1'] })).resolves.toMatchObject({
    state: 'drained',
  })
  socket.destroy()
  await expect(tasks.run('wait_for', { ...args, timeout: 30 })).resolves.toMatchObject({ state: 'drained' })
})

it('pause returns what was typed, hidden if asked', async () => {
  const prompter = { interactive: true, ask: async (question, { hidden }) => `${question}${hidden}` }
  const { user_input } = await tasks.run('pause', { prompt: 'Token', echo: false }, { prompter })
  expect(user_input).toBe('Token (output is hidden): true')
})

it('reboot never reboots the controller', async () => {
  await expect(tasks.run('reboot', { reboot_command: 'false' })).rejects.toThrow('would reboot the controller')
})
