import { once } from 'node:events'
import { createServer } from 'node:http'
import { gzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { downloadText } from '../../src/http/download.ts'

async function serve(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

const echoLogin = (request, reply) => reply.end(`${request.headers.authorization}`)
const redirectTo = (reply, location: string) => reply.writeHead(302, { location }).end()

test('a login follows a redirect within its server, and not to another', async () => {
  const other = await serve(echoLogin)
  const places = { '/near': '/', '/far': other, '/round': '/round', '/file': 'file:///etc/passwd' }
  const own = await serve((request, reply) =>
    request.url in places ? redirectTo(reply, places[request.url]) : echoLogin(request, reply),
  )
  const get = (path: string, followsRedirects = true) =>
    downloadText({ url: own + path, seconds: 60, headers: { authorization: 'mine' }, followsRedirects })
  expect([await get('/near'), await get('/far')]).toEqual(['mine', 'undefined'])
  await expect(get('/near', false)).rejects.toThrow('the server answered 302')
  await expect(get('/round')).rejects.toThrow('redirected more than')
  await expect(get('/file')).rejects.toThrow('neither http nor https')
})

test('a gzipped body is unpacked', async () => {
  const url = await serve((_, reply) => reply.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('é')))
  expect(await downloadText({ url, seconds: 60 })).toBe('é')
})

test('silence in the middle of a body ends it, and so does the signal', async () => {
  const url = await serve((_, reply) => reply.write('half'))
  await expect(downloadText({ url, seconds: 0.1 })).rejects.toThrow('without an answer')
  await expect(downloadText({ url, seconds: 60, signal: AbortSignal.timeout(100) })).rejects.toThrow(/aborted/)
})
