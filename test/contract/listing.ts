import { STS } from '@aws-sdk/client-sts'
import { ec2Client, refusal, tagsOf } from '../support/ec2.ts'
import type { Clause } from './clause.ts'
import { UNKNOWN_ID } from './clause.ts'

const tagList = (count: number) => Array.from({ length: count }, (_, n) => ({ Key: `k${n}`, Value: '' }))

/** Which of these names each pattern matches. */
async function matches({ launch, instances, mine }, names: string[], patterns: string[]) {
  for (const Name of names) await launch({ tags: { Name } })
  const matching = async (pattern) => {
    const found = await instances({ Filters: [mine, { Name: 'tag:Name', Values: [pattern] }] })
    return found.map((instance) => tagsOf(instance).Name).sort()
  }
  return Promise.all(patterns.map(matching))
}

export const listingClauses: Clause[] = [
  {
    says: 'filter values heed case, and have wildcards that a backslash escapes',
    observe: (probe) => matches(probe, ['web1', 'web*', 'Web12'], ['web*', 'web\\*', '?eb1?', 'web.']),
    ec2: [['web*', 'web1'], ['web*'], ['Web12'], []],
  },
  {
    says: 'brackets in a filter value are plain text',
    observe: (probe) => matches(probe, ['web1', 'web[12]'], ['web[12]']),
    ec2: [['web[12]']],
    moto: [['web1', 'web[12]']],
  },
  {
    says: 'an unknown id fails a describe, and is merely absent from a filter',
    async observe({ launch, instances }) {
      const ids = [await launch(), UNKNOWN_ID]
      const filtered = await instances({ Filters: [{ Name: 'instance-id', Values: ids }] })
      return [await refusal(instances({ InstanceIds: ids })), filtered.length]
    },
    ec2: ['InvalidInstanceID.NotFound', 1],
  },
  {
    says: 'a call takes 200 filter values',
    observe({ instances }) {
      const withValues = (length) =>
        instances({ Filters: [{ Name: 'instance-id', Values: Array.from({ length }, (_, n) => `i-${n}`) }] })
      return Promise.all([refusal(withValues(200)), refusal(withValues(201))])
    },
    ec2: ['accepted', 'FilterLimitExceeded'],
    moto: ['accepted', 'accepted'],
  },
  {
    says: 'pages together hold each instance once',
    async observe({ client, launch, mine }) {
      for (let count = 0; count < 7; count++) await launch()
      const first = await client.describeInstances({ Filters: [mine], MaxResults: 5 })
      const second = await client.describeInstances({ Filters: [mine], MaxResults: 5, NextToken: first.NextToken })
      const ids = [...first.Reservations, ...second.Reservations].map(({ Instances }) => Instances[0].InstanceId)
      return [first.Reservations.length, ids.length, new Set(ids).size, second.NextToken]
    },
    ec2: [5, 7, 7, undefined],
  },
  {
    says: 'ids cannot be paged',
    observe: async ({ launch, instances }) => refusal(instances({ InstanceIds: [await launch()], MaxResults: 5 })),
    ec2: 'InvalidParameterCombination',
  },
  {
    says: 'tags are overwritten by key, and deleted by key or by key and value',
    async observe({ client, launch }) {
      const Resources = [await launch({ tags: { a: '1', b: '2', c: '3' } })]
      await client.createTags({ Resources, Tags: [{ Key: 'a', Value: 'new' }] })
      await client.deleteTags({ Resources, Tags: [{ Key: 'b' }, { Key: 'case' }, { Key: 'c', Value: 'other' }] })
      return tagsOf(await client.describeTags({ Filters: [{ Name: 'resource-id', Values: Resources }] }))
    },
    ec2: { a: 'new', c: '3' },
  },
  {
    says: 'a resource has at most 50 tags',
    async observe({ client, group }) {
      const Resources = [await group()]
      return [
        await refusal(client.createTags({ Resources, Tags: tagList(51) })),
        await refusal(client.createTags({ Resources, Tags: tagList(50) })),
      ]
    },
    ec2: ['TagLimitExceeded', 'accepted'],
  },
  {
    says: 'tagging refuses an unknown id, a reserved key and a long value',
    async observe({ client, group }) {
      const id = await group()
      const tag = (resource, Key, Value) =>
        refusal(client.createTags({ Resources: [resource], Tags: [{ Key, Value }] }))
      return [await tag(UNKNOWN_ID, 'a', 'b'), await tag(id, 'aws:a', 'b'), await tag(id, 'a', 'b'.repeat(257))]
    },
    ec2: ['InvalidInstanceID.NotFound', 'InvalidParameterValue', 'InvalidParameterValue'],
    moto: ['accepted', 'accepted', 'accepted'],
  },
  {
    says: 'another region sees nothing of this one',
    async observe({ endpoint, launch, mine }) {
      await launch()
      return (await ec2Client(endpoint, { region: 'eu-west-1' }).describeInstances({ Filters: [mine] })).Reservations
    },
    ec2: [],
  },
  {
    says: "the caller's account owns what it launches",
    async observe({ endpoint, run }) {
      const sts = new STS({
        endpoint,
        region: 'us-east-1',
        credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
      })
      const { Account } = await sts.getCallerIdentity({})
      return [/^\d{12}$/.test(Account), Account === (await run()).OwnerId]
    },
    ec2: [true, true],
  },
]
