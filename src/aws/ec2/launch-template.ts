import type { LaunchTemplate, LaunchTemplateVersion } from '@aws-sdk/client-ec2'
import { isPlaceholder } from '../placeholders.ts'
import { type Ec2Kind, ec2Kind, withIdFilter } from './kind.ts'
import type { Ec2 } from './service.ts'

const idOf = ({ LaunchTemplateId = '' }: LaunchTemplate) => LaunchTemplateId

export const launchTemplates: Ec2Kind<LaunchTemplate> = ec2Kind<LaunchTemplate>({
  label: 'launch template',
  topic: 'machines',
  type: 'launch-template',
  idPrefix: 'lt',
  idFilter: 'launch-template-id',
  idOf,
  list: (ec2, filters) =>
    withIdFilter(filters, 'launch-template-id', idOf, (Filters) =>
      ec2.list('DescribeLaunchTemplates', { Filters }, (page) => page.LaunchTemplates),
    ),
  nameOf: ({ LaunchTemplateName }) => LaunchTemplateName,
  dependsOn: () => [],
  remove: (ec2, { LaunchTemplateId }) => ec2.call('DeleteLaunchTemplate', { LaunchTemplateId }),
})

/** Newest first. */
export async function versionsOf(ec2: Ec2, { LaunchTemplateId }: LaunchTemplate): Promise<LaunchTemplateVersion[]> {
  if (isPlaceholder(LaunchTemplateId)) return []
  const versions = await ec2.list(
    'DescribeLaunchTemplateVersions',
    { LaunchTemplateId },
    (page) => page.LaunchTemplateVersions,
  )
  return versions.sort((a, b) => (b.VersionNumber ?? 0) - (a.VersionNumber ?? 0))
}
