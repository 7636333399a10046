// Loads a bundle from dist/, and keeps V8's compiled form of it for the next run, as Python does with .pyc files.
// That halves start-up. Node does it for itself only from version 22.
const { readFileSync } = require('node:fs')
const { createRequire } = require('node:module')
const { dirname, join } = require('node:path')
const { Script } = require('node:vm')
const { cacheEntry } = require('./compile-cache.js')

const loaded = new Map()

/** The compiled form is only a shortcut, so a cache that can't be read or written is no error. */
function quietly(work) {
  try {
    return work()
  } catch {
    return undefined
  }
}

function compile(filename) {
  const source = readFileSync(filename)
  const entry = quietly(() => cacheEntry(filename, source))
  const { commands = [], cachedData } = quietly(() => entry?.read()) ?? {}
  const script = new Script(source.toString(), { filename, cachedData })
  // V8 compiles a function at its first call, so each command has its own to add.
  const known = script.cachedDataRejected ? [] : commands
  const command = process.argv.includes('--help') ? 'help' : (/^[a-z]+$/.exec(process.argv[2])?.[0] ?? 'help')
  if (!known.includes(command)) {
    process.once('exit', (status) => status === 0 && quietly(() => entry?.write([...known, command], script)))
  }
  return script
}

module.exports = function load(name) {
  if (!loaded.has(name)) {
    const filename = join(__dirname, '../dist', `${name}.bundle.js`)
    const bundle = { exports: {} }
    compile(filename).runInThisContext()(bundle, bundle.exports, createRequire(filename), filename, dirname(filename))
    loaded.set(name, bundle.exports)
  }
  return loaded.get(name)
}
