import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { hashedName, namesHost } from './host-names.ts'

export interface KnownHost {
  readonly marker: '@revoked' | '@cert-authority' | undefined
  /** As `type base64`. */
  readonly key: string
  readonly file: string
  readonly line: number
}

interface Entry extends KnownHost {
  readonly hosts: string
}

function parse(file: string, text: string): Entry[] {
  return text.split('\n').flatMap((content, index) => {
    const [, marker, hosts, type, key] =
      /^\s*(?:(@revoked|@cert-authority)\s+)?([^#@\s]\S*)\s+(\S+)\s+(\S+)/.exec(content) ?? []
    return hosts ? [{ marker: marker as Entry['marker'], hosts, key: `${type} ${key}`, file, line: index + 1 }] : []
  })
}

/** known_hosts files. A file is parsed again only when a task has changed it. */
export class KnownHosts {
  readonly #files = new Map<string, { text: string; entries: Entry[] }>()

  find(files: readonly string[], name: string): KnownHost[] {
    return files.flatMap((file) => this.#entriesOf(file).filter((entry) => namesHost(entry.hosts, name)))
  }

  add(file: string, name: string, key: string, hash: boolean): void {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
    const unfinished = /[^\n]$/.test(readIfPresent(file).slice(-1))
    const hosts = hash ? hashedName(name) : name
    appendFileSync(file, `${unfinished ? '\n' : ''}${hosts} ${key}\n`)
  }

  #entriesOf(file: string): Entry[] {
    const text = readIfPresent(file)
    const cached = this.#files.get(file)
    const entries = cached?.text === text ? cached.entries : parse(file, text)
    this.#files.set(file, { text, entries })
    return entries
  }
}

const readIfPresent = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '')
