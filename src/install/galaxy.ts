// Galaxy's API: version 1 for roles, and 3 or 2 for collections.
import { text } from 'node:stream/consumers'
import type { GalaxyServer } from '../config/config.ts'
import { MusterError } from '../core/errors.ts'
import { keepSecret } from '../secrets/secrets.ts'
import { newestFirst } from './versions.ts'
import { NotFound, type Web } from './web.ts'

export interface Release {
  readonly version: string
  readonly source: string
  readonly sha256?: string | undefined
  readonly headers?: Record<string, string> | undefined
  readonly dependencies?: Readonly<Record<string, string>> | undefined
}

interface Page<T> {
  readonly results?: T[]
  readonly data?: T[]
  readonly next?: string | null
  readonly next_link?: string | null
  readonly links?: { readonly next?: string | null }
}

interface RoleEntry {
  readonly id: number
  readonly github_user: string
  readonly github_repo: string
  readonly github_branch?: string
}

interface CollectionVersion {
  readonly download_url: string
  readonly artifact?: { readonly sha256?: string }
  readonly metadata?: { readonly dependencies?: Record<string, string> }
}

const MOST_PAGES = 200

export function openGalaxy({ name, url, token }: GalaxyServer, web: Web) {
  if (!URL.canParse(url))
    throw new MusterError(`the Galaxy server "${name}" has no URL`, { hint: 'Give it one that starts with https://.' })
  if (token) keepSecret(token)
  /** The token is for this server alone, wherever its answers lead. */
  const headersFor = (to: string) =>
    token && new URL(to).origin === new URL(url).origin ? { authorization: `Token ${token}` } : undefined

  async function get<T>(address: string): Promise<T> {
    const body = await web.get(address, headersFor(address), text)
    try {
      return Object(JSON.parse(body))
    } catch {
      throw new NotFound(`${address} did not answer as Galaxy does`)
    }
  }

  async function all<T>(first: string): Promise<T[]> {
    const items: T[] = []
    let address = first
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const page = await get<Page<T>>(address)
      items.push(...(page.results ?? page.data ?? []))
      const next = page.links?.next ?? page.next_link ?? page.next
      if (!next) return items
      address = new URL(next, address).href
    }
    throw new MusterError(`${first} has more than ${MOST_PAGES} pages`)
  }

  async function discover(): Promise<(...versions: string[]) => string> {
    const base = url.replace(/\/?$/, '/')
    for (const root of base.endsWith('/api/') ? [base] : [`${base}api/`, base]) {
      const offered = (await get<{ available_versions?: Record<string, string> }>(root).catch(orNone))
        ?.available_versions
      if (!offered) continue
      return (...versions) => {
        const path = versions.map((version) => offered[version]).find(Boolean)
        if (!path) throw new NotFound(`${url} does not offer Galaxy's API ${versions.join(' or ')}`)
        return new URL(path.replace(/\/?$/, '/'), root).href
      }
    }
    throw new MusterError(`${url} does not answer as Galaxy does`)
  }
  let discovered: ReturnType<typeof discover> | undefined
  async function api(...versions: string[]): Promise<string> {
    discovered ??= discover()
    return (await discovered)(...versions)
  }
  const collectionAt = async (name: string) => `${await api('v3', 'v2')}collections/${name.replace('.', '/')}/versions/`

  return {
    url,
    async role(fullName: string, wanted: string | undefined): Promise<Release | undefined> {
      const [, owner__username = '', name = ''] = /^(.+)\.([^.]+)$/.exec(fullName) ?? []
      const roles = `${await api('v1')}roles/`
      const [role] =
        (await get<Page<RoleEntry>>(`${roles}?${new URLSearchParams({ owner__username, name })}`)).results ?? []
      if (!role) return undefined
      const releases = await all<{ name: string; download_url?: string }>(`${roles}${role.id}/versions/?page_size=100`)
      const [names, branch] = [releases.map((each) => each.name), role.github_branch || 'master']
      const version = wanted ?? newestFirst(names)[0] ?? branch
      if (names.length > 0 && version !== branch && !names.includes(version)) {
        throw new MusterError(`it has no version ${version}`, {
          hint: `The newest are: ${newestFirst(names).slice(0, 5).join(', ')}.`,
        })
      }
      const onGitHub = `https://github.com/${role.github_user}/${role.github_repo}/archive/${version}.tar.gz`
      const source = downloadUrl(releases.find((each) => each.name === version)?.download_url ?? onGitHub, roles)
      return { version, source, headers: headersFor(source) }
    },

    async collectionVersions(name: string): Promise<string[]> {
      const listed = await all<{ version: string }>(`${await collectionAt(name)}?limit=100`)
      return newestFirst(listed.map(({ version }) => version))
    },

    async collection(name: string, version: string): Promise<Release> {
      const address = `${await collectionAt(name)}${encodeURIComponent(version)}/`
      const { download_url, artifact, metadata } = await get<CollectionVersion>(address)
      const source = downloadUrl(download_url, address)
      return {
        version,
        source,
        sha256: artifact?.sha256,
        headers: headersFor(source),
        dependencies: metadata?.dependencies,
      }
    },
  }
}

export type Galaxy = ReturnType<typeof openGalaxy>

/** A server must not name a file of this machine. */
function downloadUrl(given: string, base: string): string {
  const url = URL.canParse(given, base) ? new URL(given, base).href : ''
  if (/^https?:/.test(url)) return url
  throw new MusterError(`Galaxy gave "${given}" to download, which is not an http or https URL`)
}

export function orNone(error: unknown): undefined {
  if (!(error instanceof NotFound)) throw error
}
