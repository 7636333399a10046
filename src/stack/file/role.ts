// The part of a stack file's expansion that gives groups their roles.

import { GENERATED_PATH } from '../../aws/iam/names.ts'
import { shortHash } from '../../core/short-hash.ts'
import type { Raw } from '../../core/value.ts'
import { Template } from '../../core/value.ts'
import { valuePosition } from '../../yaml/positions.ts'
import type { Group } from './read.ts'
import type { Written } from './write.ts'
import { from } from './write.ts'

const TRUST = {
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Principal: { Service: 'ec2.amazonaws.com' }, Action: 'sts:AssumeRole' }],
}

/** IAM takes 64 characters, and a region's name up to 20 of them. */
const LONGEST_STEM = 43

/** IAM is global, so the name has the region in it. It ignores case, so a name with capitals gets a hash. */
export function roleNameOf(stack: string, { name, settings }: Group): Template | undefined {
  if (!settings.has('role')) return undefined
  const whole = `${stack}.${name}`
  const plain = whole
    .toLowerCase()
    .replace(/[^\w.-]/g, '-')
    .slice(0, LONGEST_STEM)
  const stem = plain === whole ? whole : `${plain.slice(0, LONGEST_STEM - 9)}+${shortHash(whole, 8)}`
  return new Template(`${stem}.{{ stack_zones.availability_zones[0].region_name }}`)
}

function documentsOf(inline: Raw | undefined): [name: Raw, document: Written][] {
  if (inline === undefined || inline === null) return []
  if (Array.isArray(inline)) return [['inline', { Version: '2012-10-17', Statement: inline }]]
  if (!(inline instanceof Map) || inline.has('Statement')) return [['inline', inline]]
  return [...inline].flatMap(([name, each]) =>
    documentsOf(each).map(([, document]): [Raw, Written] => [name, document]),
  )
}

export function roleTasks(stack: string, group: Group): Written[] {
  const [name, role] = [roleNameOf(stack, group), group.settings.get('role')]
  if (!(role instanceof Map)) return []
  const at = (key: string) => valuePosition(role, key) ?? group.positions.get('role')
  const iam_role = {
    name,
    path: GENERATED_PATH,
    assume_role_policy_document: TRUST,
    managed_policies: role.get('policies') ?? [],
  }
  return [
    from(at('policies'), { name: `Make the role of ${group.name}`, iam_role }),
    ...documentsOf(role.get('inline')).map(([policy_name, policy_json]) =>
      from(at('inline'), {
        name: `Write a policy into the role of ${group.name}`,
        iam_policy: { iam_type: 'role', iam_name: name, policy_name, policy_json },
      }),
    ),
  ]
}
