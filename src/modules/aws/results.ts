import type { Tag } from '@aws-sdk/client-ec2'
import { tagsOf, userTagsOf } from '../../aws/tags.ts'
import type { Fields, Plain } from '../../core/value.ts'

const snakeName = (name: string) =>
  name
    .replace(/([A-Z]+)([A-Z][a-z]{2})/g, '$1_$2')
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()

function convert(value: unknown): Plain {
  if (Array.isArray(value)) return value.map(convert)
  if (typeof value !== 'object' || value === null || value instanceof Date) return value as Plain
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [snakeName(key), convert(field)]))
}

/** EC2's reply as Ansible gives it: keys in snake case. */
export const snakeCase = (reply: object): Fields => convert(reply) as Fields

/** A resource in snake case with its tags as a dictionary. Only the `_info` modules show muster's own tags. */
export function resourceFields(resource: { Tags?: Tag[] | undefined }, shown: 'user tags' | 'all tags' = 'user tags') {
  const tags = shown === 'all tags' ? tagsOf(resource) : userTagsOf(resource)
  return { ...snakeCase(resource), tags } as Fields
}

const pascalName = (name: string) => name.replace(/(?:^|_)([a-z])/g, (_, letter: string) => letter.toUpperCase())

/** A task's parameters as the fields of a request, without those that are not set. */
export function pascalCase<Request>(given: object): Request {
  const convert = (value: unknown) => (typeof value === 'object' && value !== null ? pascalCase(value) : value)
  if (Array.isArray(given)) return given.map(convert) as Request
  const set = Object.entries(given).filter(([, value]) => value !== undefined)
  return Object.fromEntries(set.map(([key, value]) => [pascalName(key), convert(value)])) as Request
}
