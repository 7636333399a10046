import { readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { stateHome } from '../../config/state-home.ts'
import { codeOf, MusterError, messageOf } from '../../core/errors.ts'
import { type Emit, warningEvent } from '../../core/events.ts'
import { shortHash } from '../../core/short-hash.ts'
import { writePrivateFile } from '../../secrets/private-file.ts'
import { type HostRecord, readHostRecord, readVisit, type Visit } from './records.ts'

const FORMAT = 1

/** Where a running sandbox answers, and what tells this life of it from others. */
export interface SandboxPlace {
  readonly endpoint: string
  readonly stateKey: string
  /** Where a port of a load balancer answers on this computer. */
  localUrl(name: string, port: number): Promise<string | undefined>
}

/** Tells AWS, each stand-in for it and each life of the sandbox apart. */
export function endpointKeyOf(endpoint: string | undefined, sandboxKey: string | undefined): string {
  if (sandboxKey !== undefined) return `sandbox.${shortHash(sandboxKey, 10)}`
  return endpoint === undefined || /\.(amazonaws\.com(\.cn)?|api\.aws)\/?$/.test(endpoint)
    ? 'aws'
    : `endpoint.${shortHash(endpoint.replace(/\/$/, ''), 10)}`
}

const stackFolder = (stack: string) => resolve(stateHome(), 'stacks', stack)

const ELSEWHERE = 'Free some space, mend its permissions, or set XDG_STATE_HOME to a copy that you can write to.'

const isKindId = (line: string) => /^[\w-]+:[\w-]+$/.test(line)

/**
 * What tags cannot hold. Each fact is a file of its own, written whole, so that runs at the same time lose nothing.
 * Only keys are worth stopping for. Any other trouble is a warning, and what could not be saved lasts for the command.
 */
export class StateFolder {
  readonly path: string
  /** Something could not be read, saved or removed. */
  troubled = false
  readonly #emit: Emit | undefined
  readonly #unsaved = new Map<string, string>()
  /** A later muster's format, which this one neither reads nor changes. */
  readonly #newerFormat: string | undefined

  private constructor(path: string, emit?: Emit) {
    this.path = path
    this.#emit = emit
    const format = this.#readIfAble('format')?.trim() ?? ''
    this.#newerFormat = /^\d+$/.test(format) && Number(format) > FORMAT ? format : undefined
  }

  static of(stack: string, endpointKey: string, account: string, emit?: Emit): StateFolder {
    return new StateFolder(join(stackFolder(stack), `${endpointKey}-${encodeURIComponent(account)}`), emit)
  }

  /** In every account and at every endpoint. */
  static all(stack: string): StateFolder[] {
    const folder = new StateFolder(stackFolder(stack))
    return folder.#namesIn('.').map((name) => new StateFolder(join(folder.path, name)))
  }

  /** For a command that goes on to write here. */
  requireKnownFormat(): void {
    if (this.#newerFormat === undefined) return
    throw new MusterError(`${this.path} has format ${this.#newerFormat}, and this muster knows only ${FORMAT}`, {
      hint: 'Upgrade muster.',
    })
  }

  visits(): Visit[] {
    return this.#namesIn('regions').flatMap(
      (region) => readVisit(basename(this.path), region, this.#readIfAble(`regions/${region}`)) ?? [],
    )
  }

  noteVisit(visit: Visit): void {
    const { region, account, endpointKey: world, ...rest } = visit
    this.#saveIfAble(`regions/${region}`, JSON.stringify({ region, account, world, ...rest }))
  }

  /** Once the stack has left its last region, the folder goes. */
  forgetRegion(region: string): void {
    this.#ifAble('tidy', () => {
      this.requireKnownFormat()
      for (const part of ['regions', 'keys']) remove(join(this.path, part, region))
      if (this.visits().length > 0) return
      remove(this.path)
      if (orIfMissing(() => readdirSync(dirname(this.path)))?.length === 0)
        orIfMissing(() => rmdirSync(dirname(this.path)))
    })
  }

  keyFile(region: string, name: string): string {
    return join(this.path, keyName(region, name))
  }

  privateKey(region: string, name: string): string | undefined {
    return this.#read(keyName(region, name))
  }

  /** Of two runs that each generate a key, both go on with the first. */
  savePrivateKey(region: string, name: string, key: string): string {
    try {
      this.#write(keyName(region, name), key, true)
    } catch (cause) {
      throw new MusterError(`cannot save the stack's key: ${messageOf(cause)}`, { hint: ELSEWHERE, cause })
    }
    return this.privateKey(region, name) ?? key
  }

  restorePrivateKey(region: string, name: string, key: string): void {
    this.#ifAble('write to', () => this.privateKey(region, name) ?? this.savePrivateKey(region, name, key))
  }

  forgetPrivateKey(region: string, name: string): void {
    this.#ifAble('tidy', () => remove(this.keyFile(region, name)))
  }

  hostKeyFile(id: string): string {
    return join(this.path, 'host-keys', id)
  }

  /** A pin that cannot be read is an error: doing without it would trust any key. */
  hostKey(id: string): string | undefined {
    return this.#read(`host-keys/${id}`)?.trim() || undefined
  }

  pinHostKey(id: string, key: string): void {
    this.#saveIfAble(`host-keys/${id}`, `${key}\n`)
  }

  host(id: string): HostRecord {
    return readHostRecord(this.#readIfAble(`hosts/${id}`))
  }

  noteHost(id: string, more: HostRecord): void {
    this.#saveIfAble(`hosts/${id}`, JSON.stringify({ ...this.host(id), ...more }))
  }

  handedOver(): string[] {
    return this.#readIfAble('handed-over')?.split('\n').filter(Boolean) ?? []
  }

  noteHandedOver(tasks: readonly string[]): void {
    this.#saveIfAble('handed-over', [...new Set([...this.handedOver(), ...tasks])].join('\n'))
  }

  usedKinds(): string[] {
    return this.#readIfAble('kinds')?.split('\n').filter(isKindId) ?? []
  }

  /** The stack has recorded some kinds, and which they are cannot be read. */
  hasLostKinds(): boolean {
    return this.#namesIn('.').includes('kinds') && !this.#readIfAble('kinds')?.split('\n').every(isKindId)
  }

  noteUsedKinds(ids: Iterable<string>): void {
    this.#saveIfAble('kinds', [...new Set([...this.usedKinds(), ...ids])].join('\n'))
  }

  #read(name: string): string | undefined {
    try {
      return this.#unsaved.get(name) ?? orIfMissing(() => readFileSync(join(this.path, name), 'utf8'))
    } catch (cause) {
      throw new MusterError(`cannot read the stack's state: ${messageOf(cause)}`, { hint: ELSEWHERE, cause })
    }
  }

  #readIfAble(name: string): string | undefined {
    return this.#newerFormat === undefined ? this.#ifAble('read', () => this.#read(name)) : undefined
  }

  #namesIn(folder: string): string[] {
    const names = this.#ifAble('read', () => orIfMissing(() => readdirSync(join(this.path, folder))))
    return names?.filter((name) => !name.startsWith('.')) ?? []
  }

  #write(name: string, text: string, unlessItExists = false): void {
    this.requireKnownFormat()
    if (name !== 'format' && this.#readIfAble('format') !== `${FORMAT}\n`) {
      this.#ifAble('write to', () => this.#write('format', `${FORMAT}\n`))
    }
    writePrivateFile(join(this.path, name), text, { unlessItExists, draftFolder: this.path })
  }

  #saveIfAble(name: string, text: string): void {
    if (text === this.#readIfAble(name)) return
    this.#unsaved.set(name, text)
    this.#ifAble('write to', () => {
      this.#write(name, text)
      this.#unsaved.delete(name)
    })
  }

  #ifAble<T>(verb: string, work: () => T): T | undefined {
    try {
      return work()
    } catch (error) {
      const why = messageOf((error instanceof MusterError && error.cause) || error)
      const hint = `muster goes on without it, so a later command may need --region, --user or --private-key. ${ELSEWHERE}`
      if (!this.troubled) this.#emit?.(warningEvent(`cannot ${verb} the state folder: ${why}`, hint))
      this.troubled = true
      return undefined
    }
  }
}

const keyName = (region: string, name: string) => `keys/${region}/${fileNameOf(name)}.pem`

/** A key pair's name may be longer, once encoded, than a file's can. */
function fileNameOf(name: string): string {
  const encoded = encodeURIComponent(name)
  return encoded.length <= 251 ? encoded : `${encoded.slice(0, 200)}~${shortHash(name, 12)}`
}

const remove = (path: string) => orIfMissing(() => rmSync(path, { recursive: true, force: true }))

function orIfMissing<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined
    throw error
  }
}
