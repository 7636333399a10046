import type { Problem } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { type Raw, Template } from '../core/value.ts'
import { writtenText } from '../yaml/variables.ts'
import type { Walked } from './walk.ts'

/** It is a warning because a task that changes nothing notifies nobody. */
export function unheardNotifications({ visits, partial }: Walked): Problem[] {
  if (partial) return []
  const topics = visits.flatMap(({ step, inside: { handler, role } }): Raw[] => {
    if (!handler || !('listen' in step)) return []
    const qualified = role && typeof step.name === 'string' ? [`${role.name} : ${step.name}`] : []
    return [step.name ?? [], qualified, step.listen].flat()
  })
  const names = topics.map(writtenText)
  const isHeard = (topic: string) => names.some((name) => name === topic || mayRenderAs(name, topic))
  return visits.flatMap(({ step }) =>
    [step.keywords.notify ?? []].flat().flatMap((topic): Problem[] => {
      if (topic === null || topic instanceof Template || isHeard(writtenText(topic))) return []
      return [
        {
          severity: 'warning',
          message: `no handler is named "${writtenText(topic)}" or listens to it`,
          at: step.keywordPositions?.get('notify') ?? step.at,
          hint:
            didYouMean(writtenText(topic), names) ??
            'Add the handler, or the task will fail when it changes something.',
        },
      ]
    }),
  )
}

function mayRenderAs(name: string, topic: string): boolean {
  const start = name.search(/\{[{%]/)
  return start >= 0 && topic.includes(name.slice(0, start)) && topic.endsWith(name.slice(name.lastIndexOf('}') + 1))
}
