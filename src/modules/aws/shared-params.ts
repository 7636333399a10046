import type { Filter } from '@aws-sdk/client-ec2'
import type { Tags } from '../../aws/tags.ts'
import { isReservedTag } from '../../core/ownership.ts'
import type { Dict, Value } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { boolean, dictionary } from '../sdk/params.ts'
import { ParameterError } from '../sdk/read-arguments.ts'

function readTags(given: Dict, name: string): Tags {
  const tags = new Map([...given].map(([key, value]) => [toText(key), value === null ? '' : toText(value)]))
  const reserved = [...tags.keys()].find(isReservedTag)
  if (reserved === undefined) return tags
  const hint = 'Tags that start with "muster:" record which stack owns a resource. Choose another name.'
  throw new ParameterError(name, `the tag "${reserved}" is muster's own`, hint)
}

export const tags = () => dictionary().map(readTags)

export const tagParams = {
  tags: tags().aliases('resource_tags'),
  purge_tags: boolean().default(true),
}

const filterValue = (value: Value) => (typeof value === 'boolean' ? String(value) : toText(value))

/** The user's own filters, in which wildcards are meant. `vpc_id` stands for `vpc-id`, and overrides it. */
export const filters = () =>
  dictionary().map((given): Filter[] => {
    const nameOf = (key: string) => (key.startsWith('tag:') ? key : key.replaceAll('_', '-'))
    const keys = [...given.keys()].map(toText)
    const isOverridden = (key: string) => keys.some((other) => other !== key && nameOf(other) === key)
    return [...given].flatMap(([key, values]) =>
      isOverridden(toText(key)) ? [] : { Name: nameOf(toText(key)), Values: [values].flat().map(filterValue) },
    )
  })
