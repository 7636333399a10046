import type { LaunchTemplate } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { launchTemplates, versionsOf } from '../../../../aws/ec2/launch-template.ts'
import { isPlaceholder } from '../../../../aws/placeholders.ts'
import type { Arguments } from '../../../sdk/params.ts'
import { integer, listOf, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import type { Aws } from '../../aws-module.ts'
import { awsModule } from '../../aws-module.ts'
import { converge } from '../../converge.ts'
import { refuseEmpty, requireOneOf } from '../../identity.ts'
import { remove } from '../../lifecycle.ts'
import { findNamed, planned, requireNamed } from '../../named.ts'
import { resourceFields, snakeCase } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'
import { dataOf, dataParams } from './template-data.ts'
import { deletedFields, removeVersions, versionAdjustments } from './versions.ts'

const version = () =>
  text().map((given, name) => {
    if (/^(latest|[1-9]\d*|)$/.test(given)) return given
    throw new ParameterError(name, `${name} must be latest, a version's number or empty, not "${given}"`)
  })

const params = {
  template_name: text().aliases('name'),
  template_id: text().aliases('id'),
  source_version: version().default('latest').describe('A new version inherits from it. Empty for none.'),
  default_version: version().default('latest').describe('Empty leaves the default as it is.'),
  version_description: text(),
  versions_to_delete: listOf(integer().strict()).describe('With `state: absent`, only these go.'),
  ...dataParams,
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}

export type TemplateArgs = Arguments<typeof params>

export const ec2LaunchTemplate = awsModule({
  name: 'ec2_launch_template',
  summary: 'Create a launch template, give it a new version, or remove it.',
  manages: [launchTemplates],
  notes: ['A new version is no drift for the instances of an older one. Roll them with `--recreate`.'],
  params,

  prepare(args) {
    refuseEmpty(args, 'template_name', 'template_id')
    requireOneOf(args, 'find the template', 'template_name', 'template_id')
    if (args.versions_to_delete && (args.state !== 'absent' || args.versions_to_delete.length === 0)) {
      throw new ParameterError(
        'versions_to_delete',
        'versions_to_delete needs "state: absent", and at least one version',
      )
    }
  },

  async run(aws, args) {
    const found = await find(aws, args)
    if (args.state === 'absent')
      return { deleted_template: {}, deleted_versions: [], ...(await takeAway(aws, args, found)) }
    const { template_name: LaunchTemplateName, version_description: VersionDescription } = args
    const { changed, resource } = await converge(aws, launchTemplates, found, {
      name: found?.LaunchTemplateName ?? LaunchTemplateName ?? '',
      tags: args.tags,
      purgeTags: args.purge_tags,
      adjustments: (template, isNew) =>
        isNew || isPlaceholder(template.LaunchTemplateId) ? [] : versionAdjustments(aws, args, template),
      creation: () => ({
        conflicts: ['InvalidLaunchTemplateName.AlreadyExistsException'],
        find: () => find(aws, args),
        async send(tags) {
          const input = {
            LaunchTemplateName,
            VersionDescription: VersionDescription || undefined,
            LaunchTemplateData: dataOf(args),
          }
          const reply = await aws.ec2.call('CreateLaunchTemplate', {
            ...input,
            TagSpecifications: launchTemplates.tagSpecifications(tags),
          })
          aws.ec2.created.add(LaunchTemplateName ?? '')
          return reply.LaunchTemplate
        },
        planned: (LaunchTemplateId, Tags) => ({
          LaunchTemplateId,
          LaunchTemplateName,
          Tags,
          DefaultVersionNumber: 1,
          LatestVersionNumber: 1,
        }),
      }),
    })
    return { changed, ...(await fieldsOf(aws, resource)) }
  },
})

async function find(aws: Aws, { template_id: id, template_name: name, state }: TemplateArgs) {
  if (id) return (state === 'absent' ? findNamed : requireNamed)(aws, launchTemplates, id)
  const listed = await launchTemplates.list(aws.ec2, exactly({ 'launch-template-name': name }))
  return [...listed, ...planned(aws, launchTemplates)].find(({ LaunchTemplateName }) => LaunchTemplateName === name)
}

async function takeAway(aws: Aws, args: TemplateArgs, template: LaunchTemplate | undefined) {
  if (!template) return { changed: false }
  if (args.versions_to_delete) return removeVersions(aws, args, template)
  const others = (await versionsOf(aws.ec2, template)).filter(({ DefaultVersion }) => !DefaultVersion)
  await remove(aws, launchTemplates, template, template.LaunchTemplateName ?? '')
  return { changed: true, deleted_template: resourceFields(template), deleted_versions: deletedFields(others) }
}

async function fieldsOf({ ec2 }: Aws, template: LaunchTemplate) {
  const versions = await versionsOf(ec2, template)
  const [latest, byDefault] = [versions[0], versions.find(({ DefaultVersion }) => DefaultVersion)]
  return {
    template: resourceFields(template),
    versions: versions.map(snakeCase),
    latest_version: template.LatestVersionNumber,
    default_version: template.DefaultVersionNumber,
    latest_template: latest && snakeCase(latest),
    default_template: byDefault && snakeCase(byDefault),
  }
}
