import type { Problem } from '../core/errors.ts'
import type { Raw, Template } from '../core/value.ts'
import { inspect, type Library } from '../jinja/index.ts'
import type { Task } from '../playbook/model.ts'
import { templatesIn } from './templates.ts'

/** A stack knows an instance by its Name, so one that differs on each run is launched again each time. */
export function unstableNames(
  { action: { args, at } }: Task,
  definitionOf: (name: string) => Raw | undefined,
  library: Library,
): Problem[] {
  const followed = new Set<string>()

  function causeIn(template: Template): string | undefined {
    const { variables, filters, calls, lookups } = inspect(template, library)
    const { text } = template
    if (calls.has('now') || /\b(?:ansible_)?date_time\b|\bstrftime\b(?!\s*\(\s*\d)/.test(text)) return 'the time'
    if (lookups.has('pipe') && /['"]date\b/.test(text)) return 'the time'
    if ((filters.has('random') || filters.has('shuffle')) && !/\bseed\s*=/.test(text)) return 'a random value'
    if (lookups.has('password') && text.includes('/dev/null')) return 'a random value'
    const unread = [...variables].filter((name) => !followed.has(name) && followed.add(name))
    return unread
      .flatMap((name) => templatesIn(definitionOf(name)))
      .map(causeIn)
      .find(Boolean)
  }

  const tags = ['tags', 'instance_tags', 'resource_tags'].map((key) => args.get(key))
  const names = [args.get('name'), ...tags.map((given) => nameTagOf(given, definitionOf))]
  return names.flatMap(templatesIn).flatMap((template): Problem[] => {
    const cause = causeIn(template)
    if (!cause) return []
    const message = `this Name is made from ${cause}, so each "muster up" launches another instance`
    const hint = 'Keep the Name fixed and put what varies in another tag, or give random a seed.'
    return [{ severity: 'warning', message, at: template.at ?? at, hint }]
  })
}

function nameTagOf(tags: Raw | undefined, definitionOf: (name: string) => Raw | undefined): Raw | undefined {
  if (tags instanceof Map) return tags.get('Name')
  const variable = /^\{\{\s*(\w+)\s*\}\}$/.exec(templatesIn(tags)[0]?.text ?? '')?.[1]
  const defined = variable === undefined ? undefined : definitionOf(variable)
  return defined instanceof Map ? defined.get('Name') : undefined
}
