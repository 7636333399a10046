import { tagOf } from '../aws/tags.ts'
import { MusterError } from '../core/errors.ts'
import { TAG } from '../core/ownership.ts'
import { type OwnedResource, whyKept } from './owned.ts'

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }

/** The moment at which a lifetime such as `2h` or `1h30m` ends, and `null` for `never`. */
export function expiryAfter(lifetime: string, now = new Date()): string | null {
  if (lifetime === 'never') return null
  const parts = /^(\d{1,6}[smhdw]){1,5}$/.test(lifetime) ? [...lifetime.matchAll(/(\d+)(\w)/g)] : []
  const seconds = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (SECONDS[unit] ?? 0), 0)
  if (seconds > 0) return new Date(now.getTime() + seconds * 1000).toISOString().replace(/\.\d+Z$/, 'Z')
  throw new MusterError(`--ttl "${lifetime}" is not a length of time`, {
    hint: 'Write one such as 45m, 2h, 1h30m or 3d, or never.',
  })
}

/** A stack lives until the last of its resources says. One that cannot be read says never. */
export function latestExpiry(owned: readonly OwnedResource[]): Date | undefined {
  const written = new Set(owned.flatMap(({ resource }) => tagOf(resource, TAG.expires) ?? []))
  const times = [...written].map((text) => (/^\d{4,}-\d\d-\d\dT/.test(text) ? Date.parse(text) : Number.NaN))
  return times.length === 0 || times.some(Number.isNaN) ? undefined : new Date(Math.max(...times))
}

/** As AWS dates each kind. An instance's own date is that of its last start, but its disks and its key pair keep theirs. */
const DATE_FIELDS = ['LaunchTime', 'CreateTime', 'CreatedTime', 'CreateDate']

/** What outlives a `down` may be older than the stack. */
export function earliestCreation(owned: readonly OwnedResource[]): Date | undefined {
  const times = owned
    .filter((each) => whyKept(each) === undefined)
    .flatMap(({ resource }) => [
      ...DATE_FIELDS.map((field) => Reflect.get(resource, field)),
      tagOf(resource, TAG.created),
    ])
    .flatMap((date) => (date && new Date(date).getTime()) || [])
  return times.length > 0 ? new Date(times.reduce((a, b) => Math.min(a, b))) : undefined
}
