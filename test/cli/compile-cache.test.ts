import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { folder, ROOT, writeFiles } from '../support/cli.ts'

/** The real loader, with a bundle that prints one word. V8 cannot tell two words of one length apart. */
function install(word: string) {
  const root = folder()
  fs.cpSync(join(ROOT, 'bin'), join(root, 'bin'), { recursive: true })
  const build = (said: string) =>
    writeFiles(root, { 'dist/muster.bundle.js': `(function (m) { m.exports.main = () => console.log('${said}') })` })
  build(word)
  function run(env: object) {
    const { status, stdout, stderr } = spawnSync(process.execPath, [join(root, 'bin/run.js')], { env, cwd: root })
    expect([status, String(stderr)]).toEqual([0, ''])
    return String(stdout).trim()
  }
  return { root, build, run }
}

function cached() {
  const [muster, HOME] = [install('quail'), folder()]
  muster.run({ HOME })
  const cache = join(HOME, '.cache/muster')
  const entry = join(cache, fs.readdirSync(cache)[0])
  return { ...muster, HOME, cache, entry }
}

test('the cache is private to the user, and an entry that is whole is not written again', () => {
  const { run, root, HOME, cache, entry } = cached()
  const { ino, mode } = fs.statSync(entry)
  expect([fs.statSync(cache).mode & 0o777, mode & 0o777]).toEqual([0o700, 0o600])
  expect([run({ HOME }), fs.statSync(entry).ino]).toEqual(['quail', ino])
  expect(fs.readdirSync(join(root, 'dist'))).toEqual(['muster.bundle.js'])
})

test('neither another build nor another install runs the code of an entry', () => {
  const { run, build, HOME, cache } = cached()
  build('again')
  expect([run({ HOME }), install('other').run({ HOME }), fs.readdirSync(cache).length]).toEqual(['again', 'other', 2])
})

test.each([
  ['altered', (entry) => fs.writeFileSync(entry, fs.readFileSync(entry, 'latin1').replace('quail', 'wrong'), 'latin1')],
  ['cut short', (entry) => fs.truncateSync(entry, 3)],
  ['open to others', (entry) => fs.chmodSync(entry, 0o660)],
])('an entry that is %s is replaced', (_, damage) => {
  const { run, HOME, entry } = cached()
  damage(entry)
  const { ino } = fs.statSync(entry)
  expect(run({ HOME })).toBe('quail')
  expect(fs.statSync(entry).ino).not.toBe(ino)
})

test('a folder that others can write is left alone', () => {
  const { HOME, cache } = cached()
  fs.chmodSync(cache, 0o777)
  expect([install('other').run({ HOME }), fs.readdirSync(cache).length]).toEqual(['other', 1])
})

test('only the newest entries are kept', () => {
  const { HOME, cache, entry } = cached()
  for (let count = 0; count < 30; count++) {
    fs.writeFileSync(join(cache, `old-${count}.cache`), '')
    fs.utimesSync(join(cache, `old-${count}.cache`), count, count)
  }
  install('other').run({ HOME })
  expect([fs.readdirSync(cache).length, fs.existsSync(entry)]).toEqual([16, true])
})

test('XDG_CACHE_HOME counts if it is absolute, and a place that cannot be had is no error', () => {
  const [{ run, root }, place] = [install('quail'), folder({ file: '' })]
  run({ HOME: join(place, 'missing'), XDG_CACHE_HOME: 'relative' })
  run({ HOME: place, XDG_CACHE_HOME: join(place, 'file') })
  expect([fs.readdirSync(place), fs.readdirSync(root).sort()]).toEqual([['file'], ['bin', 'dist']])
  run({ HOME: place, XDG_CACHE_HOME: join(place, 'xdg') })
  expect(fs.readdirSync(join(place, 'xdg/muster'))).toHaveLength(1)
})
