// The compiled forms in the user's cache folder. V8 runs what it is given, and checks only the source's length.
// An entry is a checksum, a line that lists the commands that have added their functions, and V8's data.
const { createHash } = require('node:crypto')
const fs = require('node:fs')
const { homedir } = require('node:os')
const { basename, dirname, isAbsolute, join } = require('node:path')
const { crc32 } = require('node:zlib')

const CHECKSUM_BYTES = 4
/** An install has up to four. */
const MOST_ENTRIES = 16
const ROOT = 0

const onlyWeCanWrite = ({ uid, mode }) => uid === process.geteuid() && (mode & 0o022) === 0

function cacheFolder() {
  const home = [process.env.XDG_CACHE_HOME ?? '', join(homedir(), '.cache')].find(isAbsolute)
  return join(home, 'muster')
}

/** Under sudo, HOME may still be the user's, and a folder of root's in there would lock its owner out. */
function makeFolder(path) {
  if (fs.existsSync(path) || ![process.geteuid(), ROOT].includes(fs.statSync(dirname(path)).uid)) return
  fs.mkdirSync(path, { recursive: true, mode: 0o700 })
}

function readOurs(file) {
  // Judged through the descriptor, so that the file that is read is the file that was judged.
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK)
  try {
    return [fs.statSync(dirname(file)), fs.fstatSync(descriptor)].every(onlyWeCanWrite)
      ? fs.readFileSync(descriptor)
      : undefined
  } finally {
    fs.closeSync(descriptor)
  }
}

/** `content` is called only once the folder has proved writable, since compiled data takes a while to make. */
function replace(file, content) {
  const draft = `${file}.${process.pid}`
  const descriptor = fs.openSync(draft, 'wx', 0o600)
  try {
    fs.writeFileSync(descriptor, content())
    fs.renameSync(draft, file)
  } finally {
    fs.closeSync(descriptor)
    fs.rmSync(draft, { force: true })
  }
}

/** Installs and versions of Node come and go, and a killed run may leave a draft. */
function removeOldest(folder, keep) {
  const files = fs
    .readdirSync(folder)
    .filter((name) => /\.cache(\.\d+)?$/.test(name))
    .map((name) => join(folder, name))
    .map((file) => ({ file, written: fs.lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
  for (const { file } of files.sort((a, b) => b.written - a.written).slice(keep)) fs.rmSync(file, { force: true })
}

/** Each install and Node has its own entry for a bundle. The checksum covers the source, so a new build replaces it. */
exports.cacheEntry = function cacheEntry(bundle, source) {
  const folder = cacheFolder()
  const identity = JSON.stringify([bundle, process.execPath, process.version, process.arch])
  const key = createHash('sha256').update(identity).digest('hex').slice(0, 24)
  const file = join(folder, `${basename(bundle, '.bundle.js')}-${key}.cache`)
  const ofSource = crc32(source, crc32(identity))

  return {
    read() {
      const bytes = readOurs(file)
      const body = bytes?.subarray(CHECKSUM_BYTES)
      if (!body?.length || bytes.readUInt32BE() !== crc32(body, ofSource)) return undefined
      const lineEnd = body.indexOf('\n')
      return { commands: body.toString('utf8', 0, lineEnd).split(' '), cachedData: body.subarray(lineEnd + 1) }
    },

    write(commands, script) {
      for (const path of [dirname(folder), folder]) makeFolder(path)
      if (!onlyWeCanWrite(fs.statSync(folder))) return
      removeOldest(folder, MOST_ENTRIES - 1)
      replace(file, () => {
        const head = [Buffer.alloc(CHECKSUM_BYTES), Buffer.from(`${commands.join(' ')}\n`)]
        const bytes = Buffer.concat([...head, script.createCachedData()])
        bytes.writeUInt32BE(crc32(bytes.subarray(CHECKSUM_BYTES), ofSource))
        return bytes
      })
    },
  }
}
