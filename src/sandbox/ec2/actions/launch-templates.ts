import type { LaunchTemplateVersion, RequestLaunchTemplateData, Tag, TagSpecification } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { given, invalidCombination, invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { LaunchTemplate } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers, Request } from './handlers.ts'
import { tagsFor } from './tags.ts'

type Launch = Request<'RunInstances'>
type Version = LaunchTemplate['versions'][number]

const FILTERS = { ...TAG_FILTERS, 'launch-template-name': 'LaunchTemplateName', 'create-time': 'CreateTime' }
const LONGEST_PAGE = 200

function templateOf(region: Region, named: { LaunchTemplateId?: string; LaunchTemplateName?: string }): LaunchTemplate {
  const { LaunchTemplateId: id, LaunchTemplateName: name } = named
  if (id && name) throw invalidCombination('Name a launch template by its id or by its name, not both')
  if (id) return region.launchTemplates.get(id)
  const template = region.launchTemplates
    .visible()
    .find((each) => each.LaunchTemplateName === given(name, 'LaunchTemplateName'))
  if (template) return template
  throw new ApiError('InvalidLaunchTemplateName.NotFoundException', `The launch template '${name}' does not exist.`)
}

function versionOf({ id, versions, DefaultVersionNumber }: LaunchTemplate, wanted = '$Default'): Version {
  const number = wanted === '$Default' ? DefaultVersionNumber : Number(wanted)
  const version =
    wanted === '$Latest' ? versions.at(-1) : versions.find(({ VersionNumber }) => VersionNumber === number)
  if (version) return version
  throw new ApiError('InvalidLaunchTemplateId.VersionNotFound', `The launch template ${id} has no version ${wanted}`)
}

const view = (template: LaunchTemplate) => ({
  ...template,
  LatestVersionNumber: template.versions.at(-1)?.VersionNumber,
})

const versionView = (template: LaunchTemplate, { data, ...version }: Version) => ({
  ...version,
  id: String(version.VersionNumber).padStart(10, '0'),
  LaunchTemplateId: template.id,
  LaunchTemplateName: template.LaunchTemplateName,
  CreatedBy: template.CreatedBy,
  DefaultVersion: version.VersionNumber === template.DefaultVersionNumber,
  LaunchTemplateData: data as LaunchTemplateVersion['LaunchTemplateData'],
})

function addVersion(
  region: Region,
  template: LaunchTemplate,
  data: RequestLaunchTemplateData,
  VersionDescription?: string,
) {
  const version = {
    VersionNumber: ++template.versionsEverMade,
    VersionDescription,
    CreateTime: region.world.clock.date(),
    data,
  }
  template.versions.push(version)
  return version
}

/** For each type of resource, the tags of both. Where they have the same key, the later one's holds. */
function mergedTags(all: readonly TagSpecification[]): TagSpecification[] {
  return [...new Set(all.map(({ ResourceType }) => ResourceType))].map((ResourceType) => {
    const tags = all.flatMap((each) => (each.ResourceType === ResourceType && each.Tags) || [])
    return { ResourceType, Tags: [...new Map(tags.map((tag) => [tag.Key, tag])).values()] }
  })
}

/** A launch with what its template adds, and the tags by which EC2 marks such an instance. */
export function withTemplate(
  region: Region,
  { LaunchTemplate: named, ...own }: Launch,
): { request: Launch; templateTags?: Tag[] } {
  if (!named) return { request: own }
  const template = templateOf(region, named)
  const { VersionNumber, data } = versionOf(template, named.Version)
  const { RamDiskId: RamdiskId, ...inherited } = data
  const devices = [...(data.BlockDeviceMappings ?? []), ...(own.BlockDeviceMappings ?? [])]
  const request = {
    ...(inherited as Partial<Launch>),
    RamdiskId,
    ...own,
    BlockDeviceMappings: [...new Map(devices.map((each) => [each.DeviceName, each])).values()],
    TagSpecifications: mergedTags([...(data.TagSpecifications ?? []), ...(own.TagSpecifications ?? [])]),
  }
  const templateTags = [
    { Key: 'aws:ec2launchtemplate:id', Value: template.id },
    { Key: 'aws:ec2launchtemplate:version', Value: String(VersionNumber) },
  ]
  return { request, templateTags }
}

export const launchTemplateActions = {
  CreateLaunchTemplate(region, request) {
    const { LaunchTemplateName = '', LaunchTemplateData = {}, VersionDescription } = request
    const { made } = region.tokens.once('CreateLaunchTemplate', request, () => {
      if (!/^[\w().\-/]{3,128}$/.test(LaunchTemplateName)) {
        throw new ApiError(
          'InvalidLaunchTemplateName.MalformedException',
          `'${LaunchTemplateName}' is no name for a launch template`,
        )
      }
      if (region.launchTemplates.all().some((each) => each.LaunchTemplateName === LaunchTemplateName)) {
        throw new ApiError('InvalidLaunchTemplateName.AlreadyExistsException', 'The name is already in use.')
      }
      const Tags = tagsFor(request, 'launch-template')
      const template = region.launchTemplates.add((id) => ({
        ...{ id, LaunchTemplateName, Tags, versions: [], versionsEverMade: 0 },
        LaunchTemplateId: id,
        CreateTime: region.world.clock.date(),
        CreatedBy: `arn:aws:iam::${region.accountId}:user/sandbox`,
        DefaultVersionNumber: 1,
      }))
      addVersion(region, template, LaunchTemplateData, VersionDescription)
      return template
    })
    return { LaunchTemplate: view(made) }
  },

  CreateLaunchTemplateVersion(region, request) {
    const template = templateOf(region, request)
    const { SourceVersion, LaunchTemplateData, VersionDescription } = request
    const data = { ...(SourceVersion ? versionOf(template, SourceVersion).data : {}), ...LaunchTemplateData }
    const { made } = region.tokens.once('CreateLaunchTemplateVersion', request, () =>
      addVersion(region, template, data, VersionDescription),
    )
    return { LaunchTemplateVersion: versionView(template, made) }
  },

  DescribeLaunchTemplates(region, request) {
    const { LaunchTemplateIds: ids, LaunchTemplateNames } = request
    const named = LaunchTemplateNames?.map((LaunchTemplateName) => templateOf(region, { LaunchTemplateName }))
    const views = (named ?? region.launchTemplates.select(ids)).map(view)
    const { items, NextToken } = page(region, request, {
      items: views,
      filters: FILTERS,
      ids,
      longestPage: LONGEST_PAGE,
    })
    return { LaunchTemplates: items, NextToken }
  },

  DescribeLaunchTemplateVersions(region, request) {
    const template = templateOf(region, request)
    if (request.MinVersion ?? request.MaxVersion) throw invalidValue('The sandbox takes no range of versions')
    const versions = new Set(request.Versions?.map((each) => versionOf(template, each)) ?? template.versions)
    const views = [...versions].map((each) => versionView(template, each))
    const filters = { 'is-default-version': 'DefaultVersion' }
    const { items, NextToken } = page(region, request, { items: views, filters, longestPage: LONGEST_PAGE })
    return { LaunchTemplateVersions: items.toReversed(), NextToken }
  },

  ModifyLaunchTemplate(region, request) {
    const template = templateOf(region, request)
    template.DefaultVersionNumber = versionOf(template, request.DefaultVersion).VersionNumber
    return { LaunchTemplate: view(template) }
  },

  DeleteLaunchTemplateVersions(region, request) {
    const template = templateOf(region, request)
    const rows = (request.Versions ?? []).map((each) => ({
      LaunchTemplateId: template.id,
      VersionNumber: Number(each),
    }))
    if (rows.some(({ VersionNumber }) => VersionNumber === template.DefaultVersionNumber)) {
      throw new ApiError('OperationNotPermitted', 'The default version cannot be deleted')
    }
    const isIn = (all: readonly { VersionNumber: number }[], row: { VersionNumber: number }) =>
      all.some(({ VersionNumber }) => VersionNumber === row.VersionNumber)
    const found = rows.filter((row) => isIn(template.versions, row))
    template.versions = template.versions.filter((version) => !isIn(rows, version))
    const ResponseError = { Code: 'launchTemplateVersionDoesNotExist', Message: 'There is no such version.' } as const
    return {
      SuccessfullyDeletedLaunchTemplateVersions: found,
      UnsuccessfullyDeletedLaunchTemplateVersions: rows
        .filter((row) => !found.includes(row))
        .map((row) => ({ ...row, ResponseError })),
    }
  },

  DeleteLaunchTemplate(region, request) {
    const template = templateOf(region, request)
    region.launchTemplates.remove(template)
    return { LaunchTemplate: view(template) }
  },
} satisfies Handlers
