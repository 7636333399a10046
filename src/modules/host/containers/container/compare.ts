// What differs between a container and its task. Only what the task gives is looked at.
import { isDeepStrictEqual } from 'node:util'
import type { Difference } from '../../../../core/events.ts'
import { didYouMean } from '../../../../core/nearest.ts'
import type { Plain } from '../../../../core/value.ts'
import { ParameterError, spellings } from '../../../sdk/read-arguments.ts'
import { isId } from '../client.ts'
import { canonicalName } from '../image-name.ts'
import { covers, isBlank, isRecord, shown } from '../values.ts'
import type { Container, Image } from './inspection.ts'
import { containerParams, type Wanted } from './params.ts'
import type { Bindings } from './ports.ts'
import { isSetting, type Setting } from './settings.ts'

const RULES = ['strict', 'ignore', 'allow_more_present'] as const
type Rule = (typeof RULES)[number]
export type Rules = (name: string) => Rule | undefined

const canCompare = (name: string) => isSetting(name) || ['*', 'image', 'networks', 'platform'].includes(name)

/** A mistyped entry is an error, since it may be all that keeps a container from being recreated. */
export function rulesOf({ comparisons = {}, ignore_image, purge_networks }: Wanted): Rules {
  const names = spellings(containerParams)
  const rules = new Map<string, Rule>()
  if (ignore_image) rules.set('image', 'ignore')
  if (purge_networks) rules.set('networks', 'strict')
  for (const [given, word] of Object.entries(comparisons)) {
    const name = given === 'env_file' ? 'env' : (names.get(given) ?? given)
    if (!canCompare(name) && name !== 'detach') {
      const hint = didYouMean(given, [...names.keys()].filter(canCompare))
      throw new ParameterError('comparisons', `unknown module option "${given}" in comparisons`, hint)
    }
    const rule = RULES.find((each) => each === word)
    if (!rule) {
      throw new ParameterError('comparisons', `comparisons.${given} must be one of ${RULES.join(', ')}, not "${word}"`)
    }
    rules.set(name, rule)
  }
  return (name) => rules.get(name) ?? rules.get('*') ?? (name === 'stop_timeout' ? 'ignore' : undefined)
}

const valueAt = (within: Plain, at: readonly string[]): Plain =>
  at.reduce((value, key) => (isRecord(value) ? value[key] : undefined), within)

/** One spelling for what the client, Ansible and the daemon each write in their own way. */
function respelt({ name, kind }: Setting, value: Plain): Plain {
  if (name === 'published_ports') {
    const spell = (bound: Bindings[string]) =>
      bound.map((each) => `${each.HostIp || '0.0.0.0'}:${each.HostPort}`).sort()
    return Object.fromEntries(
      Object.entries((value ?? {}) as Bindings).map(([port, bound]) => [port, spell(bound ?? [])]),
    )
  }
  if (kind !== 'set' || !Array.isArray(value)) return name === 'restart_policy' ? value || 'no' : value
  if (name === 'links') return value.map((link) => String(link).replace(/^\/(.*):\/.*\//, '$1:'))
  if (name === 'volumes') return value.map((bind) => String(bind).replace(/:rw$/, ''))
  if (name !== 'capabilities' && name !== 'cap_drop') return value
  return value.map((each) => String(each).toUpperCase().replace(/^CAP_/, ''))
}

const foundIn = (container: Container, setting: Setting) => respelt(setting, valueAt(container, setting.at))

/** A set's items, or a dictionary's pairs. */
function itemsOf(value: Plain): readonly Plain[] {
  if (!isRecord(value)) return Array.isArray(value) ? value : []
  return Object.entries(value).filter(([, each]) => each !== undefined)
}

function matches(setting: Setting, container: Container, image: Image | undefined, rule: Rule | undefined): boolean {
  const [found, wanted] = [foundIn(container, setting), respelt(setting, setting.value)]
  if (setting.kind === 'value') return covers(found, wanted)
  const [has, given] = [itemsOf(found), itemsOf(wanted)]
  if (!given.every((each) => has.some((one) => covers(one, each)))) return false
  if (rule !== 'strict') return true
  // What the image gives a container cannot be taken away, so it is never one too many.
  const allowed = [...given, ...(setting.at[0] === 'Config' ? itemsOf(valueAt(image, setting.at)) : [])]
  return has.every((one) => allowed.some((each) => covers(one, each)))
}

export function differingSettings(
  settings: readonly Setting[],
  container: Container,
  image: Image | undefined,
  rules: Rules,
): Setting[] {
  // An empty command leaves the image's own.
  const asksForNothing = ({ name, value }: Setting) => name === 'command' && isBlank(value)
  return settings.filter((setting) => {
    const rule = rules(setting.name)
    return rule !== 'ignore' && !asksForNothing(setting) && !matches(setting, container, image, rule)
  })
}

/** The daemon rewrites some values and drops those that the kernel lacks. A new container would then be the same. */
export const comesOutAlike = (settings: readonly Setting[], container: Container, draft: Container): boolean =>
  settings.every((setting) => isDeepStrictEqual(foundIn(container, setting), foundIn(draft, setting)))

/** `image` is the one that the task names, which is missing only in check mode. */
export function hasOtherImage(wanted: Wanted, container: Container, image: Image | undefined, rules: Rules): boolean {
  if (!wanted.image || rules('image') === 'ignore') return false
  if (image?.Id !== container.Image) return true
  const isComparable = wanted.image_name_mismatch === 'recreate' && !isId(wanted.image)
  return isComparable && canonicalName(wanted.image) !== canonicalName(container.Config.Image)
}

/** The environment often holds secrets, so only its names are shown. */
export function differenceOf(setting: Setting, container: Container): Difference {
  const [found, wanted] = [foundIn(container, setting), respelt(setting, setting.value)]
  if (setting.name !== 'env') return { path: setting.name, before: shown(found), after: shown(wanted) }
  const changed = itemsOf(wanted).filter((each) => !itemsOf(found).includes(each))
  return { note: `env differs: ${changed.map((each) => String(each).split('=')[0]).join(', ') || 'it has more'}` }
}
