import type { Dict, Value } from '../../core/value.ts'
import type { Get } from './api.ts'
import { at, listAt, textAt } from './data.ts'
import type { Query } from './params.ts'

const PAGE_SIZE = '500'

export interface ResourceType {
  readonly apiVersion: string
  readonly kind: string
  readonly plural: string
  readonly namespaced: boolean
}

const rootOf = (apiVersion: string) =>
  `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion.split('/').map(encodeURIComponent).join('/')}`

async function findIn(get: Get, apiVersion: string, wanted: string): Promise<ResourceType | undefined> {
  const types = listAt(await get(rootOf(apiVersion)), 'resources').filter(
    (type) => !textAt(type, 'name')?.includes('/'),
  )
  const namesOf = (type: Value) => [
    ...['kind', 'name', 'singularName'].map((key) => textAt(type, key)),
    ...listAt(type, 'shortNames'),
    `${textAt(type, 'kind')}List`,
  ]
  const found = types.find((type) => namesOf(type).includes(wanted))
  const [kind, plural] = [textAt(found, 'kind'), textAt(found, 'name')]
  return kind && plural ? { apiVersion, kind, plural, namespaced: at(found, 'namespaced') === true } : undefined
}

/** A version with no group means the core group first, and then any: `v1` finds Deployments too. */
export async function findType(get: Get, { api_version, kind }: Query): Promise<ResourceType | undefined> {
  const exact = await findIn(get, api_version, kind)
  if (exact || api_version.includes('/')) return exact
  const versions = listAt(await get('/apis'), 'groups').flatMap((group) => listAt(group, 'versions'))
  const candidates = versions.filter((version) => textAt(version, 'version') === api_version)
  // An add-on's API that is down must not hide the others.
  const found = await Promise.allSettled(
    candidates.map((each) => findIn(get, textAt(each, 'groupVersion') ?? '', kind)),
  )
  return found.flatMap((result) => (result.status === 'fulfilled' && result.value) || [])[0]
}

export async function fetchResources(get: Get, type: ResourceType, query: Query): Promise<Value[]> {
  const scope = type.namespaced && query.namespace ? `/namespaces/${encodeURIComponent(query.namespace)}` : ''
  const path = `${rootOf(type.apiVersion)}${scope}/${type.plural}`
  if (query.name) {
    const only = await get(`${path}/${encodeURIComponent(query.name)}`)
    return only ? [only] : []
  }
  const selectors = { labelSelector: query.label_selectors.join(','), fieldSelector: query.field_selectors.join(',') }
  const resources: Dict[] = []
  let next = ''
  do {
    const page = await get(path, { ...selectors, limit: PAGE_SIZE, continue: next })
    // In a list, the server leaves each item's type out.
    for (const item of listAt(page, 'items')) {
      if (item instanceof Map) resources.push(item.set('apiVersion', type.apiVersion).set('kind', type.kind))
    }
    next = textAt(page, 'metadata', 'continue') ?? ''
  } while (next)
  return resources
}
