import type { AttachedPolicy, Role } from '@aws-sdk/client-iam'
import { instanceProfiles } from '../../../aws/iam/instance-profile.ts'
import { isSameName } from '../../../aws/iam/names.ts'
import { attachedPolicies, findRole, ifMissing, profilesOf, roles } from '../../../aws/iam/role.ts'
import { iamService } from '../../../aws/iam/service.ts'
import { isPlaceholder, plannedArn } from '../../../aws/placeholders.ts'
import { type Arguments, boolean, integer, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import { type Adjustment, converge } from '../converge.ts'
import { requireOneOf } from '../identity.ts'
import { isOurs, refuseIfForeign, refuseUnlessOurs, remove } from '../lifecycle.ts'
import { snakeCase } from '../results.ts'
import { tagParams } from '../shared-params.ts'
import { provideProfile, removeProfile } from './iam-instance-profile.ts'
import { resolvePolicies } from './managed-policies.ts'
import { iamName, iamOf, iamPath, noteNew, noteRemoved, profileNamed, roleNamed, warnOfOtherPath } from './names.ts'
import { isSamePolicy, policyDocument } from './policy-document.ts'
import { roleFields } from './results.ts'

const params = {
  name: iamName(64).required().aliases('role_name'),
  path: iamPath(),
  assume_role_policy_document: policyDocument(),
  description: text(),
  max_session_duration: integer(),
  boundary: text().aliases('boundary_policy_arn').describe('Empty text removes it.'),
  managed_policies: listOf(text()).aliases('managed_policy').describe('By name or ARN.'),
  purge_policies: boolean().default(true).aliases('purge_policy', 'purge_managed_policies'),
  create_instance_profile: boolean().default(true).describe("One with the role's name."),
  delete_instance_profile: boolean().default(false),
  wait: boolean().describe('muster always waits until IAM shows the role.'),
  wait_timeout: integer().default(120),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const iamRole = awsModule({
  name: 'iam_role',
  summary: 'Create, change or remove a role, with its managed policies and its instance profile.',
  service: iamService,
  manages: [roles, instanceProfiles],
  notes: ['Under `up`, a role that existed before the stack keeps its trust policy, its boundary and its policies.'],
  params,
  prepare(args) {
    if (args.state === 'present') requireOneOf(args, 'say who may take the role', 'assume_role_policy_document')
    const seconds = args.max_session_duration ?? 3600
    if (seconds < 3600 || seconds > 43_200) {
      throw new ParameterError('max_session_duration', 'max_session_duration must be from 3600 to 43200 seconds')
    }
    if (args.boundary && !args.boundary.startsWith('arn:')) {
      throw new ParameterError('boundary', `boundary must be a policy's ARN, not "${args.boundary}"`)
    }
  },
  async run(aws, args) {
    const found = await roleNamed(aws, args.name)
    if (args.state === 'present') return provide(aws, args, found)
    if (found) await takeAway(aws, args, found)
    return { changed: found !== undefined }
  },
})

const policiesOf = async (aws: Aws, role: Role | undefined) =>
  role && !isPlaceholder(role.RoleId) ? attachedPolicies(iamOf(aws), role.RoleName) : []

async function provide(aws: Aws, args: Args, found: Role | undefined) {
  const { name, tags, managed_policies } = args
  if (found) warnOfOtherPath(aws, `the role ${name}`, found.Path, args.path)
  let attached = await policiesOf(aws, found)
  // Looked up first, so that a misspelt policy leaves no role behind.
  const wanted = managed_policies && (await resolvePolicies(iamOf(aws), managed_policies, attached))
  const { changed, resource } = await converge(aws, roles, found, {
    name,
    tags,
    purgeTags: args.purge_tags,
    creation: () => creation(aws, args, wanted ?? []),
    async adjustments(role, isNew) {
      if (role !== found && !isNew) attached = await policiesOf(aws, role)
      return [...settings(aws, args, role), ...(wanted ? attachments(aws, args, attached, wanted) : [])]
    },
  })
  const gainsProfile = args.create_instance_profile && (await provideOwnProfile(aws, args, resource))
  const attached_policies = (found || !aws.task.check ? attached : (wanted ?? [])).map(snakeCase)
  return { changed: changed || gainsProfile, iam_role: { ...roleFields(resource), attached_policies } }
}

function creation(aws: Aws, args: Args, policies: readonly AttachedPolicy[]) {
  const { name: RoleName, path: Path = '/', boundary } = args
  const basics = {
    ...{ RoleName, Path, Description: args.description, MaxSessionDuration: args.max_session_duration },
    AssumeRolePolicyDocument: args.assume_role_policy_document,
  }
  return {
    details: policies.flatMap(({ PolicyName }) => PolicyName ?? []),
    seconds: args.wait_timeout,
    conflicts: ['EntityAlreadyExists'],
    find: () => findRole(iamOf(aws), RoleName),
    async send(Tags: NonNullable<Role['Tags']>) {
      const input = { ...basics, PermissionsBoundary: boundary || undefined, Tags: Tags.length > 0 ? Tags : undefined }
      const { Role } = await iamOf(aws).call('CreateRole', input)
      noteNew(aws, 'role', RoleName)
      return Role
    },
    planned: (RoleId: string, Tags: Role['Tags']): Role => ({
      ...{ ...basics, RoleId, Tags, Arn: plannedArn('role', Path, RoleName), CreateDate: new Date() },
      PermissionsBoundary: boundary ? { PermissionsBoundaryArn: boundary } : undefined,
    }),
  }
}

function settings(aws: Aws, args: Args, role: Role): Adjustment[] {
  const iam = iamOf(aws)
  const { RoleName, Description = '', MaxSessionDuration = 3600 } = role
  const { assume_role_policy_document: PolicyDocument, boundary, description, max_session_duration: seconds } = args
  const changes: Adjustment[] = []
  if (!isSamePolicy(role.AssumeRolePolicyDocument, PolicyDocument)) {
    refuseUnlessOurs(aws, roles, role, 'change its trust policy')
    changes.push({
      what: 'trust policy',
      apply: () => iam.call('UpdateAssumeRolePolicy', { RoleName, PolicyDocument }),
    })
  }
  if (boundary !== undefined && boundary !== (role.PermissionsBoundary?.PermissionsBoundaryArn ?? '')) {
    refuseUnlessOurs(aws, roles, role, 'change its boundary')
    const apply = () =>
      boundary
        ? iam.call('PutRolePermissionsBoundary', { RoleName, PermissionsBoundary: boundary })
        : iam.call('DeleteRolePermissionsBoundary', { RoleName })
    changes.push({ what: `boundary: ${boundary || 'none'}`, apply })
  }
  const differences = [
    (description ?? Description) !== Description && `description: ${description}`,
    (seconds ?? MaxSessionDuration) !== MaxSessionDuration && `max_session_duration: ${seconds}`,
  ].filter(Boolean)
  // UpdateRole may reset what it is not given.
  const both = { RoleName, Description: description ?? Description, MaxSessionDuration: seconds ?? MaxSessionDuration }
  if (differences.length > 0) changes.push({ what: differences.join(', '), apply: () => iam.call('UpdateRole', both) })
  return changes
}

function attachments(aws: Aws, args: Args, attached: readonly AttachedPolicy[], wanted: readonly AttachedPolicy[]) {
  const [iam, RoleName] = [iamOf(aws), args.name]
  const lacking = (some: readonly AttachedPolicy[], others: readonly AttachedPolicy[]) =>
    some.filter(({ PolicyArn }) => !others.some((other) => other.PolicyArn === PolicyArn))
  // Attached first, so that what both allow is never denied.
  return [
    ...lacking(wanted, attached).map(({ PolicyName, PolicyArn }) => ({
      what: `attach ${PolicyName}`,
      apply: () => iam.call('AttachRolePolicy', { RoleName, PolicyArn }),
    })),
    ...(args.purge_policies ? lacking(attached, wanted) : []).map(({ PolicyName, PolicyArn }) => ({
      what: `detach ${PolicyName}`,
      purges: true,
      apply: () => iam.call('DetachRolePolicy', { RoleName, PolicyArn }).catch(ifMissing),
    })),
  ]
}

async function provideOwnProfile(aws: Aws, { name, path }: Args, role: Role): Promise<boolean> {
  const found = await profileNamed(aws, name)
  const holds = found?.Roles?.[0]?.RoleName
  // The stack's own lacks its role if a run was cut off between the two calls.
  const isOthers = found && !isSameName(holds, name) && (holds !== undefined || !aws.stack || !isOurs(aws, found))
  if (isOthers) aws.task.warn(`the instance profile ${name} exists without this role, and is left as it is`)
  return (await provideProfile(aws, found, { name, path, role: isOthers ? undefined : role })).changed
}

async function takeAway(aws: Aws, { name, delete_instance_profile }: Args, role: Role): Promise<void> {
  refuseUnlessOurs(aws, roles, role, 'remove it')
  const holders = isPlaceholder(role.RoleId) ? [] : await profilesOf(iamOf(aws), name)
  // IAM's listing leaves their tags out.
  for (const { InstanceProfileName = '' } of aws.stack ? holders : []) {
    const holder = await profileNamed(aws, InstanceProfileName)
    if (holder) refuseIfForeign(aws, instanceProfiles, holder, `take the role ${name} from it`)
  }
  const isHeldByOwn = holders.some(({ InstanceProfileName }) => isSameName(InstanceProfileName, name))
  const own = delete_instance_profile && isHeldByOwn ? await profileNamed(aws, name) : undefined
  if (own) await removeProfile(aws, own)
  await remove(aws, roles, role, name)
  if (!aws.task.check) noteRemoved(aws, 'role', name)
}
