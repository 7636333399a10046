import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = join(ROOT, 'bin/run.js')

/** Shared by all runs: with a new home each, every one would compile muster and store megabytes. */
const COMPILE_CACHE = join(ROOT, 'node_modules/.cache')

const scratch = mkdtempSync(join(tmpdir(), 'muster-test-'))
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }))

export function writeFiles(path: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true })
    writeFileSync(join(path, name), content)
  }
  return path
}

/** A new folder holding the given files, removed when the tests end. */
export const folder = (files: Record<string, string | Buffer> = {}) =>
  writeFiles(mkdtempSync(join(scratch, 'case-')), files)

/** Nothing of the developer's own set-up, and no way to real AWS: the endpoint is a closed local port. */
export function isolatedEnvironment() {
  return {
    PATH: process.env.PATH,
    HOME: folder(),
    XDG_CACHE_HOME: COMPILE_CACHE,
    LC_ALL: 'C.UTF-8',
    NO_COLOR: '1',
    AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
    MUSTER_CHECKIP_URL: 'http://127.0.0.1:1',
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_EC2_METADATA_DISABLED: 'true',
  }
}

export interface Options {
  cwd?: string
  /** Laid over the isolated environment; `undefined` removes a variable. Give `HOME` to share state between runs. */
  env?: Record<string, string | undefined>
  stdin?: string
}

export interface Finished {
  exit: number | null
  stdout: string
  stderr: string
  /** Both streams, in the order they came. */
  output: string
}

export function startMuster(args: string[], { cwd = folder(), env, stdin }: Options = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...isolatedEnvironment(), ...env } })
  const seen = { stdout: '', stderr: '', output: '' }
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      seen[stream] += text
      seen.output += text
    })
  }
  child.stdin.on('error', () => {}).end(stdin)
  const finished = new Promise<Finished>((resolve) => child.on('close', (exit) => resolve({ exit, ...seen })))
  return { child, seen, finished }
}

export const muster = (args: string[], options?: Options) => startMuster(args, options).finished

export { recap } from '../conformance/observe.js'
