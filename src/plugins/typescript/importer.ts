import { Console } from 'node:console'
import { createRequire } from 'node:module'
import { dirname, resolve } from 'node:path'
import { Writable } from 'node:stream'
import { compileFunction } from 'node:vm'
import { isFile } from '../../core/disk.ts'
import { codeOf, MusterError, messageOf, type Problem } from '../../core/errors.ts'
import { api } from './api.ts'
import { runOwn } from './own-code.ts'
import { javaScriptOf } from './sources.ts'

export type Exports = Readonly<Record<string, unknown>>

export interface Importer {
  /** Runs a file, once. It throws a `MusterError` with the place. */
  load(file: string): Exports
  /** Whether another file has imported it. */
  isImported(file: string): boolean
}

const NOT_IN_A_SCRIPT: readonly (readonly [RegExp, string])[] = [
  [/import\.meta/, 'Use __dirname and __filename.'],
  [/await/, 'muster loads a file in one go. Move the await into an async function.'],
]

function compile(file: string, names: string[]) {
  const code = javaScriptOf(file)
  try {
    return compileFunction(code, names, { filename: file })
  } catch (error) {
    // The trace of a syntax error starts with its file and line.
    const line = Number.parseInt(String(Object(error).stack).slice(file.length + 1), 10) || 1
    const [, hint] = NOT_IN_A_SCRIPT.find(([form]) => form.test(code.split('\n')[line - 1] ?? '')) ?? []
    throw new MusterError(`invalid TypeScript: ${messageOf(error)}`, { at: { file, line, column: 1 }, hint })
  }
}

/** As TypeScript does, this takes `./a`, `./a.ts` and `./a.js` for a.ts. */
function typeScriptNamed(name: string, from: string): string | undefined {
  if (!/^\.{0,2}\//.test(name)) return undefined
  const stem = resolve(dirname(from), name).replace(/\.[jt]s$/, '')
  return [`${stem}.ts`, `${stem}/index.ts`].find(isFile)
}

function requireFrom(file: string, name: string): unknown {
  const required = createRequire(file)
  try {
    required.resolve(name)
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND') throw error
    const hint = name.startsWith('.') ? undefined : 'Install it with npm, in a folder above this file.'
    throw new MusterError(`cannot find "${name}" to import`, { hint })
  }
  return required(name)
}

/** `warn` is given what the files print, which would otherwise be unmasked and would break `--json`. */
export function createImporter(warn: (problem: Problem) => void): Importer {
  const loaded = new Map<string, { exports: Exports } | { error: unknown }>()
  const imported = new Set<string>()

  function consoleFor(file: string): Console {
    const write = (text: Buffer, _: unknown, done: () => void) => {
      warn({ severity: 'warning', message: `${file} printed: ${String(text).trimEnd()}` })
      done()
    }
    return new Console(new Writable({ write }))
  }

  function importInto(file: string, name: string): unknown {
    if (name === 'muster-ec2') return api
    const own = typeScriptNamed(name, file)
    if (own === undefined) return requireFrom(file, name)
    imported.add(own)
    return load(own)
  }

  function run(file: string, module: { exports: Exports }): void {
    const given = {
      module,
      exports: module.exports,
      require: (name: string) => importInto(file, name),
      __filename: file,
      __dirname: dirname(file),
      console: consoleFor(file),
    }
    const body = compile(file, Object.keys(given))
    runOwn(
      () => body(...Object.values(given)),
      () => ({ file, line: 1, column: 1 }),
    )
  }

  function load(file: string): Exports {
    if (!loaded.has(file)) {
      const module = { exports: {} }
      // Before it runs, since files may import each other.
      loaded.set(file, module)
      try {
        run(file, module)
      } catch (error) {
        loaded.set(file, { error })
      }
    }
    const outcome = loaded.get(file) ?? { exports: {} }
    if ('error' in outcome) throw outcome.error
    return outcome.exports
  }

  return { load, isImported: (file) => imported.has(file) }
}
