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

function compile(filename) {
  const cacheFile = `${filename}.${process.versions.v8}-${process.arch}.cache`
  const cachedData = quietly(() => readFileSync(cacheFile))
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData })
  // At exit, it also holds the functions that this run needed.
  const save = () => {
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData())
    renameSync(`${cacheFile}.${process.pid}`, cacheFile)
  }
  if (!cachedData || script.cachedDataRejected) process.once('exit', () => quietly(save))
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
