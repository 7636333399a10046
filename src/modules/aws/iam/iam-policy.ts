import type { Role } from '@aws-sdk/client-iam'
import { ifMissing, roles } from '../../../aws/iam/role.ts'
import { policyOf, rolePolicies } from '../../../aws/iam/role-policy.ts'
import { iamService } from '../../../aws/iam/service.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { MusterError } from '../../../core/errors.ts'
import { type Arguments, boolean, oneOf, text } from '../../sdk/params.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import { create } from '../create.ts'
import { refuseEmpty, requireOneOf } from '../identity.ts'
import { isOurs, noteStep, refuseIfForeign, remove, update } from '../lifecycle.ts'
import { INLINE_POLICIES, type InlinePolicies, readAll } from './inline-policies.ts'
import { iamName, iamOf, requireRole, roleNamed } from './names.ts'
import { isSamePolicy, policyDocument, readDocument } from './policy-document.ts'

const params = {
  iam_type: oneOf('user', 'group', 'role').required(),
  iam_name: text().required(),
  policy_name: iamName(128).required(),
  policy_json: policyDocument(),
  skip_duplicates: boolean().default(false).describe('Add nothing if a policy of another name says the same.'),
  state: oneOf('present', 'absent').default('present'),
}
type Args = Arguments<typeof params>

export const iamPolicy = awsModule({
  name: 'iam_policy',
  summary: 'Write a policy into a role, a user or a group, or remove it.',
  service: iamService,
  manages: [rolePolicies],
  notes: [
    "Under `up`, a policy of the stack's own role belongs to the stack. One of anything else can be added, but not changed or removed, and it outlives `down`.",
  ],
  params,
  prepare(args) {
    refuseEmpty(args, 'iam_name')
    if (args.state === 'present') requireOneOf(args, 'say what the policy allows', 'policy_json')
  },
  async run(aws, args) {
    const { iam_type, iam_name, state } = args
    const role = iam_type === 'role' ? await (state === 'absent' ? roleNamed : requireRole)(aws, iam_name) : undefined
    const policies = INLINE_POLICIES[iam_type](iamOf(aws), iam_name)
    const reading = isPlaceholder(role?.RoleId) ? undefined : readAll(policies)
    const before = (await (state === 'absent' ? reading?.catch(ifMissing) : reading)) ?? new Map<string, string>()
    const edit = editFor(args, before)
    if (role && aws.stack && isOurs(aws, role)) await editOwn(aws, role, policies, edit)
    else await editOthers(aws, args, role, policies, edit)

    const after = new Map(before)
    if (edit.action === 'remove') after.delete(edit.name)
    if (edit.action === 'create' || edit.action === 'change') after.set(edit.name, edit.document)
    const shown = (all: Map<string, string>) => new Map([...all].map(([name, text]) => [name, readDocument(text)]))
    return {
      changed: edit.action !== 'keep' && edit.action !== 'none',
      [`${iam_type}_name`]: iam_name,
      policy_names: [...after.keys()],
      diff: { before: shown(before), after: shown(after) },
    }
  },
})

interface Edit {
  readonly action: 'create' | 'change' | 'keep' | 'remove' | 'none'
  readonly name: string
  readonly document: string
}

function editFor(args: Args, before: ReadonlyMap<string, string>): Edit {
  const { policy_name: name, policy_json: document = '' } = args
  if (args.state === 'absent') return { action: before.has(name) ? 'remove' : 'none', name, document }
  const alike = [...before].flatMap(([each, text]) => (isSamePolicy(text, document) ? each : []))
  const kept = alike.includes(name) ? name : args.skip_duplicates ? alike[0] : undefined
  if (kept !== undefined) return { action: 'keep', name: kept, document }
  return { action: before.has(name) ? 'change' : 'create', name, document }
}

async function editOwn(aws: Aws, role: Role, policies: InlinePolicies, { action, name: PolicyName, document }: Edit) {
  const policy = policyOf(role, PolicyName)
  const name = `${role.RoleName}/${PolicyName}`
  const apply = () => policies.put(PolicyName, document)
  if (action === 'remove') await remove(aws, rolePolicies, policy, name)
  if (action === 'keep') await update(aws, rolePolicies, policy, { name })
  if (action === 'change') await update(aws, rolePolicies, policy, { name, changes: [{ what: 'document', apply }] })
  if (action !== 'create') return
  await create(aws, rolePolicies, {
    name,
    find: () => rolePolicies.refresh(aws.session, policy),
    send: () => apply().then(() => policy),
    planned: (placeholder) => ({ ...policy, placeholder }),
  })
}

/** Nothing can mark a policy as a stack's unless its role is. */
async function editOthers(aws: Aws, args: Args, role: Role | undefined, policies: InlinePolicies, edit: Edit) {
  const { action, name, document } = edit
  if (action === 'none') return
  const holder = `the ${args.iam_type} ${args.iam_name}`
  if (role && action !== 'keep') refuseIfForeign(aws, roles, role, `${action} its policy ${name}`)
  if (aws.stack && (action === 'change' || action === 'remove')) {
    throw new MusterError(`this stack did not create ${holder}, so it cannot ${action} its policy ${name}`, {
      hint: 'Use another name, or do it on purpose with "muster run".',
    })
  }
  if (aws.stack && action === 'create')
    aws.task.warn(`${holder} is not this stack's, so "down" will leave its policy ${name}`)
  noteStep(aws, {
    action: action === 'keep' ? 'use' : 'change',
    kind: rolePolicies.label,
    name: `${args.iam_name}/${name}`,
    id: `${args.iam_type}/${args.iam_name}/${name}`,
    region: aws.session.region,
    details: action === 'keep' ? [] : [`add it to ${holder}`],
  })
  if (aws.task.check || action === 'keep') return
  await (action === 'remove' ? policies.delete(name).catch(ifMissing) : policies.put(name, document))
}
