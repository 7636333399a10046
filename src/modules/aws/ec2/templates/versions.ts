// A launch template's versions, which never change: a difference takes a new one.

import { isDeepStrictEqual } from 'node:util'
import type { LaunchTemplate, LaunchTemplateVersion, RequestLaunchTemplateData } from '@aws-sdk/client-ec2'
import { launchTemplates, versionsOf } from '../../../../aws/ec2/launch-template.ts'
import { MusterError } from '../../../../core/errors.ts'
import { chunks } from '../../../../core/lists.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import type { Aws } from '../../aws-module.ts'
import type { Adjustment } from '../../converge.ts'
import { changeIf, refuseUnlessOurs, update } from '../../lifecycle.ts'
import { pascalCase, snakeCase } from '../../results.ts'
import type { TemplateArgs } from './ec2-launch-template.ts'
import { dataOf } from './template-data.ts'

type Version = LaunchTemplateVersion

export const numberOf = ({ VersionNumber = 0 }: Version): number => VersionNumber

export const deletedFields = (versions: readonly Version[]) =>
  versions
    .toReversed()
    .map(({ LaunchTemplateId, LaunchTemplateName, VersionNumber }) =>
      snakeCase({ LaunchTemplateId, LaunchTemplateName, VersionNumber }),
    )

/** `versions` has the newest first. */
function versionIn(versions: readonly Version[], wanted: string, parameter: string): Version {
  const found = wanted === 'latest' ? versions[0] : versions.find((each) => numberOf(each) === Number(wanted))
  if (found) return found
  throw new ParameterError(
    parameter,
    `the launch template has no version ${wanted}`,
    `It has ${versions.map(numberOf).join(', ')}.`,
  )
}

const setDefault = ({ ec2 }: Aws, { LaunchTemplateId }: LaunchTemplate, number: number) =>
  ec2.call('ModifyLaunchTemplate', { LaunchTemplateId, DefaultVersion: String(number) })

/** The fields in which the version that the task describes differs from the latest. */
function differences(args: TemplateArgs, source: Version | undefined, latest: Version): string[] {
  const given = dataOf(args)
  const describes = args.version_description && args.version_description !== latest.VersionDescription
  if (Object.keys(given).length === 0) return describes ? ['description'] : []
  // Through the same conversion, which drops what is not set.
  const wanted = pascalCase<Record<string, unknown>>({ ...source?.LaunchTemplateData, ...given })
  const found = pascalCase<Record<string, unknown>>(latest.LaunchTemplateData ?? {})
  const fields = Object.keys({ ...wanted, ...found }).filter((key) => !isDeepStrictEqual(wanted[key], found[key]))
  return describes ? [...fields, 'description'] : fields
}

export async function versionAdjustments(
  aws: Aws,
  args: TemplateArgs,
  template: LaunchTemplate,
): Promise<Adjustment[]> {
  const { default_version: byDefault, source_version } = args
  const versions = await versionsOf(aws.ec2, template)
  const latest = versionIn(versions, 'latest', 'source_version')
  const source = source_version ? versionIn(versions, source_version, 'source_version') : undefined
  const differing = differences(args, source, latest)
  const asDefault = (number: number) => setDefault(aws, template, number)
  const defaultChanges = (among: readonly Version[]) =>
    byDefault
      ? changeIf(
          'default version',
          template.DefaultVersionNumber,
          numberOf(versionIn(among, byDefault, 'default_version')),
          asDefault,
        )
      : []
  if (differing.length === 0) return defaultChanges(versions)

  async function apply() {
    const given = dataOf(args)
    // EC2 takes no version without data, even one that only has another description.
    const LaunchTemplateData =
      Object.keys(given).length > 0 ? given : ((source ?? latest).LaunchTemplateData as RequestLaunchTemplateData)
    const { LaunchTemplateVersion: added = {} } = await aws.ec2.call('CreateLaunchTemplateVersion', {
      LaunchTemplateData,
      LaunchTemplateId: template.LaunchTemplateId,
      VersionDescription: args.version_description || undefined,
      SourceVersion: source?.VersionNumber?.toString(),
    })
    if (byDefault === 'latest') await asDefault(numberOf(added))
  }
  const numbered = byDefault === 'latest' ? [] : defaultChanges([{ VersionNumber: numberOf(latest) + 1 }, ...versions])
  return [{ what: `a new version, with another ${differing.join(', ')}`, apply }, ...numbered]
}

export async function removeVersions(aws: Aws, args: TemplateArgs, template: LaunchTemplate) {
  const { LaunchTemplateId, LaunchTemplateName: name = '', DefaultVersionNumber = 0 } = template
  const { versions_to_delete: named = [] } = args
  const versions = await versionsOf(aws.ec2, template)
  // A stack's file is run again and again, so there a version that has gone is no mistake.
  for (const each of aws.stack ? [] : named) versionIn(versions, String(each), 'versions_to_delete')
  const numbers = versions.map(numberOf).filter((each) => named.includes(each))
  const staying = versions.filter((each) => !named.includes(numberOf(each)))
  if (numbers.length === 0) return { changed: false }
  if (staying.length === 0) {
    const hint = 'To remove the whole template, leave versions_to_delete out.'
    throw new ParameterError('versions_to_delete', 'a launch template must keep one version, as its default', hint)
  }
  refuseUnlessOurs(aws, launchTemplates, template, 'remove its versions')
  const needsDefault = named.includes(DefaultVersionNumber) || /\d/.test(args.default_version)
  const successor = needsDefault && versionIn(staying, args.default_version || 'latest', 'default_version')
  async function apply() {
    if (successor) await setDefault(aws, template, numberOf(successor))
    for (const Versions of chunks(numbers.map(String), 200)) {
      const reply = await aws.ec2.call('DeleteLaunchTemplateVersions', { LaunchTemplateId, Versions })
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
  return { changed: true, deleted_versions: deletedFields(versions.filter((each) => !staying.includes(each))) }
}
