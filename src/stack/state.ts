import { readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { isFolder } from '../core/disk.ts'
import { codeOf, MusterError, messageOf } from '../core/errors.ts'
import type { Login } from '../core/instances.ts'
import { writePrivateFile } from '../core/private-file.ts'
import { shortHash } from '../core/short-hash.ts'
import { stateHome } from '../core/state-home.ts'

const FORMAT = 1

/** A region that `up` used, and what its tasks said about reaching it. Never a credential. */
export interface Visit {
  readonly region: string
  readonly account: string
  readonly world: string
  readonly origin: string
  readonly profile?: string | undefined
  readonly endpoint?: string | undefined
}

export interface HostRecord {
  readonly login?: Login | undefined
  readonly groups?: readonly string[] | undefined
  /** A command has run on it. */
  readonly reached?: boolean | undefined
}

/** Where a running sandbox answers, and what tells this life of it from others. */
export interface SandboxPlace {
  readonly endpoint: string
  readonly stateKey: string
}

/** Tells AWS, each stand-in for it and each life of the sandbox apart. */
export function worldOf(endpoint: string | undefined, sandboxKey: string | undefined): string {
  if (sandboxKey !== undefined) return `sandbox.${shortHash(sandboxKey, 10)}`
  return endpoint === undefined || /\.(amazonaws\.com(\.cn)?|api\.aws)\/?$/.test(endpoint)
    ? 'aws'
    : `endpoint.${shortHash(endpoint.replace(/\/$/, ''), 10)}`
}

const stackFolder = (stack: string) => resolve(stateHome(), 'stacks', stack)

/** What tags cannot hold. Each fact is a file of its own, written whole, so that runs at the same time lose nothing. */
export class StateFolder {
  readonly path: string

  private constructor(path: string) {
    this.path = path
    const format = this.#read('format')?.trim()
    if (format === undefined || format === String(FORMAT)) return
    throw new MusterError(`${path} has format ${format}, and this muster knows only ${FORMAT}`, {
      hint: 'Upgrade muster.',
    })
  }

  static of(stack: string, world: string, account: string): StateFolder {
    return new StateFolder(join(stackFolder(stack), `${world}-${encodeURIComponent(account)}`))
  }

  /** In every account and at every endpoint. */
  static all(stack: string): StateFolder[] {
    return namesIn(stackFolder(stack)).map((name) => new StateFolder(join(stackFolder(stack), name)))
  }

  visits(): Visit[] {
    return namesIn(join(this.path, 'regions')).flatMap((name) => this.#readJson<Visit>(`regions/${name}`) ?? [])
  }

  noteVisit(visit: Visit): void {
    this.#write(`regions/${visit.region}`, JSON.stringify(visit))
  }

  /** Once the stack has left its last region, the folder goes. */
  forgetRegion(region: string): void {
    for (const part of ['regions', 'keys']) rmSync(join(this.path, part, region), { recursive: true, force: true })
    if (this.visits().length > 0) return
    rmSync(this.path, { recursive: true, force: true })
    if (isFolder(dirname(this.path)) && readdirSync(dirname(this.path)).length === 0) rmdirSync(dirname(this.path))
  }

  keyFile(region: string, name: string): string {
    return join(this.path, keyName(region, name))
  }

  privateKey(region: string, name: string): string | undefined {
    return this.#read(keyName(region, name))
  }

  /** Of two runs that each generate a key, both go on with the first. */
  savePrivateKey(region: string, name: string, key: string): string {
    this.#write(keyName(region, name), key, { unlessItExists: true })
    return this.privateKey(region, name) ?? key
  }

  forgetPrivateKey(region: string, name: string): void {
    rmSync(this.keyFile(region, name), { force: true })
  }

  hostKeyFile(id: string): string {
    return join(this.path, 'host-keys', id)
  }

  hostKey(id: string): string | undefined {
    return this.#read(`host-keys/${id}`)?.trim()
  }

  pinHostKey(id: string, key: string): void {
    this.#write(`host-keys/${id}`, `${key}\n`)
  }

  host(id: string): HostRecord {
    return this.#readJson<HostRecord>(`hosts/${id}`) ?? {}
  }

  noteHost(id: string, more: HostRecord): void {
    const text = JSON.stringify({ ...this.host(id), ...more })
    if (text !== this.#read(`hosts/${id}`)) this.#write(`hosts/${id}`, text)
  }

  #read(name: string): string | undefined {
    try {
      return readFileSync(join(this.path, name), 'utf8')
    } catch (cause) {
      if (codeOf(cause) === 'ENOENT' || codeOf(cause) === 'ENOTDIR') return undefined
      throw new MusterError(`cannot read the stack's state: ${messageOf(cause)}`, { cause })
    }
  }

  /** Nothing in these is needed to remove a stack, so a damaged one counts as missing. */
  #readJson<T>(name: string): T | undefined {
    const text = this.#read(name)
    try {
      return text === undefined ? undefined : ((JSON.parse(text) as T) ?? undefined)
    } catch {
      return undefined
    }
  }

  #write(name: string, text: string, { unlessItExists = false } = {}): void {
    if (name !== 'format' && this.#read('format') === undefined) this.#write('format', `${FORMAT}\n`)
    try {
      writePrivateFile(join(this.path, name), text, { unlessItExists, draftFolder: this.path })
    } catch (cause) {
      const hint = 'Set XDG_STATE_HOME to a folder that you can write to.'
      throw new MusterError(`cannot write the stack's state: ${messageOf(cause)}`, { hint, cause })
    }
  }
}

const keyName = (region: string, name: string) => `keys/${region}/${encodeURIComponent(name)}.pem`

const namesIn = (folder: string) =>
  isFolder(folder) ? readdirSync(folder).filter((name) => !name.startsWith('.')) : []
