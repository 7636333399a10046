import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, afterEach, expect, test, vi } from 'vitest'

const cacheHome = mkdtempSync(join(tmpdir(), 'muster-cache-'))
vi.stubEnv('XDG_CACHE_HOME', cacheHome)
const { cached } = await import('./tools/cache.ts')
const { hasProgram, Unavailable, unlessUnavailable } = await import('./tools.ts')
afterEach(() => vi.unstubAllEnvs())
afterAll(() => rmSync(cacheHome, { recursive: true }))

test('a recipe is filled once, however many ask, and again only after a failure', async () => {
  await expect(cached('tool', 1, () => Promise.reject(new Error('no network')))).rejects.toThrow('no network')
  const fill = vi.fn(async (folder) => writeFileSync(join(folder, 'program'), 'whole'))
  const folders = await Promise.all([1, 2, 3].map(() => cached('tool', 1, fill)))
  expect(folders.map((folder) => readFileSync(join(folder, 'program'), 'utf8'))).toEqual(['whole', 'whole', 'whole'])
  expect(fill).toHaveBeenCalledOnce()
})

test('what cannot be had is a loud skip on a laptop and a failure in CI', async () => {
  const missing = () => Promise.reject(new Unavailable('there is no apt'))
  const write = vi.spyOn(process.stderr, 'write').mockReturnValueOnce(true)
  vi.stubEnv('CI', '')
  expect(await unlessUnavailable('sshd', missing)).toBeUndefined()
  expect(write).toHaveBeenCalledWith(expect.stringContaining('SKIPPING the tests that need sshd: there is no apt'))
  vi.stubEnv('CI', 'true')
  await expect(unlessUnavailable('sshd', missing)).rejects.toThrow('CI needs sshd: there is no apt')
})

test("CI fails without a program that must be the machine's own", async () => {
  vi.stubEnv('CI', 'true')
  expect(await hasProgram('sh')).toBe(true)
  await expect(hasProgram('no-such-program')).rejects.toThrow('CI needs the no-such-program program')
})
