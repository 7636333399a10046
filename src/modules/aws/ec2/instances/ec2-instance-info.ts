import type { Instance } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { isPlaceholder } from '../../../../aws/placeholders.ts'
import { unlessEmpty } from '../../../../core/lists.ts'
import { integer, listOf, oneOf, text } from '../../../sdk/params.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { resourceFields, snakeCase } from '../../results.ts'
import { filters } from '../../shared-params.ts'
import { describe } from './select.ts'

const ATTRIBUTES = [
  'blockDeviceMapping',
  'disableApiStop',
  'disableApiTermination',
  'ebsOptimized',
  'enclaveOptions',
  'groupSet',
  'instanceInitiatedShutdownBehavior',
  'instanceType',
  'kernel',
  'productCodes',
  'ramdisk',
  'rootDeviceName',
  'sourceDestCheck',
  'sriovNetSupport',
  'userData',
] as const

export const ec2InstanceInfo = awsModule({
  name: 'ec2_instance_info',
  aliases: ['ec2_instance_facts'],
  summary: 'List instances.',
  manages: [],
  params: {
    instance_ids: listOf(text()).default([]),
    filters: filters().default([]),
    minimum_uptime: integer().aliases('uptime').describe('In minutes.'),
    include_attributes: listOf(oneOf(...ATTRIBUTES)).aliases('attributes'),
  },
  async run(aws, { instance_ids: ids, filters, minimum_uptime, include_attributes }) {
    const found = await describe(aws, [...filters, ...exactly({ 'instance-id': unlessEmpty(ids) })])
    const launchedBy = minimum_uptime ? Date.now() - minimum_uptime * 60_000 : Number.POSITIVE_INFINITY
    const described = found
      .filter(({ LaunchTime }) => (LaunchTime?.getTime() ?? 0) < launchedBy)
      .map(async (instance) => ({
        ...resourceFields(instance, 'all tags'),
        attributes: include_attributes && (await attributesOf(aws, instance, include_attributes)),
      }))
    return { changed: false, instances: await Promise.all(described) }
  },
})

async function attributesOf({ ec2 }: Aws, { InstanceId }: Instance, names: readonly (typeof ATTRIBUTES)[number][]) {
  if (isPlaceholder(InstanceId)) return {}
  const replies = await Promise.all(
    names.map((Attribute) => ec2.call('DescribeInstanceAttribute', { InstanceId, Attribute })),
  )
  return snakeCase(Object.assign({}, ...replies, { $metadata: undefined, InstanceId: undefined }))
}
