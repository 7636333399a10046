import { violation } from './errors.ts'

/** The least and the most of a number, or of the length of a text or a list. */
type Constraint = readonly [least: number, most: number, pattern?: RegExp]

const NAME = /^[\w+=,.@-]+$/
const DOCUMENT: Constraint = [1, 131072, /^[\t\n\r\x20-\xff]+$/]
const TAG_KEY: Constraint = [1, 128, /^[\p{L}\p{Z}\p{N}_.:/=+\-@]+$/u]

/** IAM holds a parameter to the same constraint in every call that has it. */
const CONSTRAINTS = new Map<string, Constraint>([
  ['RoleName', [1, 64, NAME]],
  ['InstanceProfileName', [1, 128, NAME]],
  ['UserName', [1, 128, NAME]],
  ['GroupName', [1, 128, NAME]],
  ['PolicyName', [1, 128, NAME]],
  ['Path', [1, 512, /^\/(?:[!-~]+\/)?$/]],
  ['PathPrefix', [1, 512, /^\/[!-~]*$/]],
  ['Description', [0, 1000, /^[\t\n\r\x20-\x7e\xa1-\xff]*$/]],
  ['MaxSessionDuration', [3600, 43200]],
  ['MaxItems', [1, 1000]],
  ['PolicyArn', [20, 2048]],
  ['PermissionsBoundary', [20, 2048]],
  ['PolicyDocument', DOCUMENT],
  ['AssumeRolePolicyDocument', DOCUMENT],
  ['Scope', [0, 5, /^(?:All|AWS|Local)$/]],
  ['PolicyUsageFilter', [0, 19, /^Permissions(?:Policy|Boundary)$/]],
  ['Tags', [0, 50]],
  ['TagKeys', [0, 50]],
  ['Key', TAG_KEY],
  ['Value', [0, 256, /^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u]],
])

function check(value: string | number | unknown[], [least, most, pattern]: Constraint, place: string): void {
  const [measure, size] = typeof value === 'number' ? ['value', value] : ['length', [...value].length]
  if (size < least) throw violation(place, `have ${measure} greater than or equal to ${least}`)
  if (size > most) throw violation(place, `have ${measure} less than or equal to ${most}`)
  if (pattern && !pattern.test(String(value))) {
    throw violation(place, `satisfy regular expression pattern: ${pattern.source.slice(1, -1)}`)
  }
}

/** Checks a decoded request, as IAM does before it looks anything up. */
export function checkConstraints(request: object, within = ''): void {
  for (const [name, value] of Object.entries(request)) {
    const place = within + name.charAt(0).toLowerCase() + name.slice(1)
    const constraint = CONSTRAINTS.get(name)
    if (constraint) check(value, constraint, place)
    if (!Array.isArray(value)) continue
    for (const [index, item] of value.entries()) {
      if (name === 'TagKeys') check(item, TAG_KEY, `${place}.${index + 1}.member`)
      else checkConstraints(item, `${place}.${index + 1}.member.`)
    }
  }
}
