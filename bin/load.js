// Loads a bundle from dist/, and keeps V8's compiled form beside it, as Python does with .pyc files.
// That halves start-up. Node does it for itself only from version 22.
const { readFileSync, renameSync, writeFileSync } = require('node:fs')
const { createRequire } = require('node:module')
const { dirname, join } = require('node:path')
const { Script } = require('node:vm')

const loaded = new Map()

/** The compiled form is only a shortcut, so a folder that can't be read or written is no error. */
function quietly(work) {
  try {
    return work()
  } catch {
    return undefined
  }
}

/** A cache file is a line that lists the commands that have added their functions to it, then V8's data. */
function readCache(file) {
  const bytes = readFileSync(file)
  const lineEnd = bytes.indexOf('\n')
  return { commands: bytes.toString('utf8', 0, lineEnd).split(' '), cachedData: bytes.subarray(lineEnd + 1) }
}

function writeCache(file, commands, script) {
  const draft = `${file}.${process.pid}`
  writeFileSync(draft, Buffer.concat([Buffer.from(`${commands.join(' ')}\n`), script.createCachedData()]))
  renameSync(draft, file)
}

function compile(filename) {
  const cacheFile = `${filename}.${process.versions.v8}-${process.arch}.cache`
  const { commands = [], cachedData } = quietly(() => readCache(cacheFile)) ?? {}
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData })
  const known = script.cachedDataRejected ? [] : commands
  const command = process.argv.includes('--help') ? 'help' : (/^[a-z]+$/.exec(process.argv[2])?.[0] ?? 'help')
  if (!known.includes(command)) {
    process.once('exit', (status) => status === 0 && quietly(() => writeCache(cacheFile, [...known, command], script)))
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
