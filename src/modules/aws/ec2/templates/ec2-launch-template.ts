import { isDeepStrictEqual } from 'node:util'
import type { LaunchTemplate, LaunchTemplateVersion } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { launchTemplates, versionsOf } from '../../../../aws/ec2/launch-template.ts'
import { isPlaceholder } from '../../../../aws/placeholders.ts'
import { MusterError } from '../../../../core/errors.ts'
import { chunks } from '../../../../core/lists.ts'
import type { Arguments } from '../../../sdk/params.ts'
import { integer, listOf, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import type { Aws } from '../../aws-module.ts'
import { awsModule } from '../../aws-module.ts'
import type { Adjustment } from '../../converge.ts'
import { converge } from '../../converge.ts'
import { refuseEmpty, requireOneOf } from '../../identity.ts'
import { changeIf, refuseUnlessOurs, remove, update } from '../../lifecycle.ts'
import { findNamed, planned, requireNamed } from '../../named.ts'
import { pascalCase, resourceFields, snakeCase } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'
import { dataOf, dataParams } from './template-data.ts'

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

type Args = Arguments<typeof params>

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
    if (args.state === 'absent') return found ? takeAway(aws, args, found) : { changed: false }
    const { template_name: LaunchTemplateName, version_description: VersionDescription } = args
    const { changed, resource } = await converge(aws, launchTemplates, found, {
      name: found?.LaunchTemplateName ?? LaunchTemplateName ?? '',
      tags: args.tags,
      purgeTags: args.purge_tags,
      adjustments: (template, isNew) =>
        isNew || isPlaceholder(template.LaunchTemplateId) ? [] : adjustments(aws, args, template),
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

async function find(aws: Aws, { template_id: id, template_name: name, state }: Args) {
  if (id) return (state === 'absent' ? findNamed : requireNamed)(aws, launchTemplates, id)
  const listed = await launchTemplates.list(aws.ec2, exactly({ 'launch-template-name': name }))
  return [...listed, ...planned(aws, launchTemplates)].find(({ LaunchTemplateName }) => LaunchTemplateName === name)
}

function versionIn(versions: readonly LaunchTemplateVersion[], wanted: string, parameter: string) {
  const found =
    wanted === 'latest' ? versions[0] : versions.find(({ VersionNumber }) => VersionNumber === Number(wanted))
  if (found) return found
  const hint = `It has ${versions.map(({ VersionNumber }) => VersionNumber).join(', ')}.`
  throw new ParameterError(parameter, `the launch template has no version ${wanted}`, hint)
}

const setDefault = ({ ec2 }: Aws, { LaunchTemplateId }: LaunchTemplate, number: number | undefined) =>
  ec2.call('ModifyLaunchTemplate', { LaunchTemplateId, DefaultVersion: String(number) })

async function adjustments(aws: Aws, args: Args, template: LaunchTemplate): Promise<Adjustment[]> {
  const { LaunchTemplateId, DefaultVersionNumber } = template
  const versions = await versionsOf(aws.ec2, template)
  const latest = versionIn(versions, 'latest', 'source_version')
  const source = args.source_version ? versionIn(versions, args.source_version, 'source_version') : undefined
  const LaunchTemplateData = dataOf(args)
  // Through the same conversion, which drops what is not set.
  const [wanted, found] = [
    { ...source?.LaunchTemplateData, ...LaunchTemplateData },
    latest.LaunchTemplateData ?? {},
  ].map(pascalCase<Record<string, unknown>>)
  const differing = Object.keys({ ...wanted, ...found }).filter(
    (key) => !isDeepStrictEqual(wanted?.[key], found?.[key]),
  )
  const VersionDescription = args.version_description || undefined
  if (VersionDescription && VersionDescription !== latest.VersionDescription) differing.push('description')
  const isNewDue = differing.length > 0 && (VersionDescription || Object.keys(LaunchTemplateData).length > 0)
  async function addVersion() {
    const input = {
      LaunchTemplateId,
      LaunchTemplateData,
      VersionDescription,
      SourceVersion: source?.VersionNumber?.toString(),
    }
    const added = (await aws.ec2.call('CreateLaunchTemplateVersion', input)).LaunchTemplateVersion
    if (args.default_version === 'latest') await setDefault(aws, template, added?.VersionNumber)
  }
  const isNumbered = /\d/.test(args.default_version)
  const namesNew = isNewDue && Number(args.default_version) === (latest.VersionNumber ?? 0) + 1
  const checked = isNumbered && !namesNew ? versionIn(versions, args.default_version, 'default_version') : undefined
  const byDefault = isNumbered
    ? (checked?.VersionNumber ?? Number(args.default_version))
    : args.default_version && !isNewDue
      ? latest.VersionNumber
      : undefined
  return [
    ...(isNewDue ? [{ what: `a new version, with another ${differing.join(', ')}`, apply: addVersion }] : []),
    ...changeIf('default version', DefaultVersionNumber, byDefault, (number) => setDefault(aws, template, number)),
  ]
}

async function takeAway(aws: Aws, args: Args, template: LaunchTemplate) {
  const name = template.LaunchTemplateName ?? ''
  const versions = await versionsOf(aws.ec2, template)
  const staying = versions.filter(({ VersionNumber = 0 }) => args.versions_to_delete?.includes(VersionNumber) === false)
  const numbers = versions.filter((each) => !staying.includes(each)).flatMap(({ VersionNumber }) => VersionNumber ?? [])
  if (staying.length === 0) {
    await remove(aws, launchTemplates, template, name)
    return { changed: true, deleted_template: resourceFields(template), deleted_versions: numbers }
  }
  if (numbers.length === 0) return { changed: false, deleted_versions: [] }
  refuseUnlessOurs(aws, launchTemplates, template, 'remove its versions')
  const losesDefault = numbers.includes(template.DefaultVersionNumber ?? 0)
  const byDefault = losesDefault ? versionIn(staying, args.default_version || 'latest', 'default_version') : undefined
  async function apply() {
    if (byDefault) await setDefault(aws, template, byDefault.VersionNumber)
    for (const some of chunks(numbers.map(String), 200)) {
      const reply = await aws.ec2.call('DeleteLaunchTemplateVersions', {
        LaunchTemplateId: template.LaunchTemplateId,
        Versions: some,
      })
      const left = reply.UnsuccessfullyDeletedLaunchTemplateVersions?.find(
        (each) => !each.ResponseError?.Code?.endsWith('DoesNotExist'),
      )
      if (left) throw new MusterError(`version ${left.VersionNumber} of ${name} stays: ${left.ResponseError?.Message}`)
    }
  }
  await update(aws, launchTemplates, template, {
    name,
    changes: [{ what: `remove the versions ${numbers.join(', ')}`, apply }],
  })
  return { changed: true, deleted_versions: numbers }
}

async function fieldsOf({ ec2 }: Aws, template: LaunchTemplate) {
  const versions = isPlaceholder(template.LaunchTemplateId) ? [] : await versionsOf(ec2, template)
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
