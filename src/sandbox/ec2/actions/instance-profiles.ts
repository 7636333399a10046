import type { IamInstanceProfile, IamInstanceProfileSpecification } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { keyOf } from '../../iam/records.ts'
import { given, invalidValue } from '../errors.ts'
import { page } from '../listing.ts'
import type { Instance } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers } from './handlers.ts'

/** A profile that IAM has never heard of is taken to exist, as a rehearsal pretends that the account has it. */
export function profileOf(region: Region, { Name, Arn }: IamInstanceProfileSpecification = {}): IamInstanceProfile {
  const { clock, faults } = region.world
  const ownArns = `arn:aws:iam::${region.accountId}:instance-profile/`
  const arn = Arn ?? ownArns + given(Name, 'IamInstanceProfile.Name')
  const key = arn.startsWith(ownArns) ? keyOf(arn.slice(arn.lastIndexOf('/') + 1)) : ''
  if (faults.noPassRole) {
    const [caller, role] = [`arn:aws:iam::${region.accountId}:user/sandbox`, arn.replace('instance-profile', 'role')]
    const message = `User: ${caller} is not authorized to perform: iam:PassRole on resource: ${role}.`
    throw new ApiError(
      'UnauthorizedOperation',
      `${message} Encoded authorization failure message: ${'x'.repeat(600)}`,
      403,
    )
  }
  const isNew = (since: number) => clock.now() - since < (faults.profileLag ?? 0)
  const invalid = () =>
    invalidValue(
      Arn
        ? `Value (${Arn}) for parameter iamInstanceProfile.arn is invalid. Invalid IAM Instance Profile ARN`
        : `Value (${Name}) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name`,
    )

  if (region.iam.profilesEverMade.has(key)) {
    const profile = region.iam.profiles.get(key)
    if (!profile || (Arn && Arn !== profile.Arn) || isNew(profile.changedAt)) throw invalid()
    return { Arn: profile.Arn, Id: profile.InstanceProfileId }
  }
  const firstNamedAt = region.profilesFirstNamedAt.get(arn) ?? clock.now()
  region.profilesFirstNamedAt.set(arn, firstNamedAt)
  if (isNew(firstNamedAt)) throw invalid()
  return { Arn: arn, Id: `AIPASANDBOX${[...region.profilesFirstNamedAt.keys()].indexOf(arn)}` }
}

function associationOf({ id, IamInstanceProfile }: Instance) {
  const AssociationId = id.replace(/^i/, 'iip-assoc')
  return { id: AssociationId, AssociationId, InstanceId: id, IamInstanceProfile, State: 'associated' as const }
}

function holderOf(region: Region, associationId: string | undefined): Instance {
  const instance = region.instances.peek(associationId?.replace(/^iip-assoc/, 'i'))
  if (!instance?.IamInstanceProfile) {
    throw new ApiError('InvalidAssociationID.NotFound', `The association '${associationId}' does not exist`)
  }
  return instance
}

function assign(instance: Instance, profile: IamInstanceProfile | undefined) {
  instance.IamInstanceProfile = profile
  return { IamInstanceProfileAssociation: associationOf(instance) }
}

export const instanceProfileActions = {
  DescribeIamInstanceProfileAssociations(region, request) {
    const ids = request.AssociationIds
    const holders =
      ids?.map((id) => holderOf(region, id)) ?? region.instances.visible().filter((each) => each.IamInstanceProfile)
    const filters = { 'instance-id': 'InstanceId', state: 'State' }
    const { items, NextToken } = page(region, request, { items: holders.map(associationOf), filters, ids })
    return { IamInstanceProfileAssociations: items, NextToken }
  },

  AssociateIamInstanceProfile(region, { InstanceId, IamInstanceProfile }) {
    const instance = region.instances.get(InstanceId)
    if (instance.IamInstanceProfile) {
      throw new ApiError('IncorrectState', `The instance ${InstanceId} already has a profile`)
    }
    return assign(instance, profileOf(region, IamInstanceProfile))
  },

  ReplaceIamInstanceProfileAssociation(region, { AssociationId, IamInstanceProfile }) {
    const instance = holderOf(region, AssociationId)
    if (instance.state !== 'running') throw new ApiError('IncorrectState', `The instance ${instance.id} is not running`)
    return assign(instance, profileOf(region, IamInstanceProfile))
  },

  DisassociateIamInstanceProfile: (region, { AssociationId }) => assign(holderOf(region, AssociationId), undefined),
} satisfies Handlers
