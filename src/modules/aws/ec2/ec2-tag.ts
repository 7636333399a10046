import type { Tag } from '@aws-sdk/client-ec2'
import { exactly } from '../../../aws/ec2/filters.ts'
import { ec2Tags } from '../../../aws/ec2/kind.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { lookUntil } from '../../../aws/runtime/wait.ts'
import { stackOf, type Tags, tagsOf, userTagsOf } from '../../../aws/tags.ts'
import { MusterError } from '../../../core/errors.ts'
import { unlessEmpty } from '../../../core/lists.ts'
import { type Arguments, boolean, oneOf, text } from '../../sdk/params.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import { refuseEmpty, requireOneOf } from '../identity.ts'
import { isOurs, noteStep, retag } from '../lifecycle.ts'
import { tags } from '../shared-params.ts'

const params = {
  resource: text().required(),
  tags: tags().describe('With `state: absent`, a tag without a value goes whatever its value is.'),
  purge_tags: boolean().default(false),
  state: oneOf('present', 'absent', 'list').default('present'),
}

export async function tagsOn({ ec2, stack }: Aws, id: string): Promise<{ Tags: Tag[] }> {
  // A stack's new resource has tags, even if EC2 does not list them yet.
  const Tags = await lookUntil(ec2, stack && ec2.created.has(id) ? 12 * ec2.lagMs : 0, async () => {
    const listed = await ec2.list('DescribeTags', { Filters: exactly({ 'resource-id': id }) }, (page) => page.Tags)
    return unlessEmpty(listed)
  })
  return { Tags: Tags ?? [] }
}

function wantedTags({ state, tags: given = new Map(), purge_tags }: Arguments<typeof params>, found: Tags): Tags {
  const kept = [...found].filter(([key]) => !purge_tags || given.has(key) || key.startsWith('aws:'))
  if (state === 'present') return new Map([...kept, ...given])
  return new Map(kept.filter(([key, value]) => given.get(key) !== '' && given.get(key) !== value))
}

export const ec2Tag = awsModule({
  name: 'ec2_tag',
  summary: 'Add or remove tags on any EC2 resource.',
  manages: [],
  notes: ['Under `up`, a resource that the stack did not create keeps its tags, with a warning.'],
  params,
  prepare(args) {
    refuseEmpty(args, 'resource')
    if (args.state !== 'list') requireOneOf(args, 'say which tags are meant', 'tags')
  },

  async run(aws, args) {
    const { resource: id } = args
    const resource = await tagsOn(aws, id)
    if (args.state === 'list') return { changed: false, tags: tagsOf(resource) }
    const before = userTagsOf(resource)
    const wanted = wantedTags(args, before)
    const { changes } = retag((change) => ec2Tags.write(aws.session, [{ id, resource }], change), before, {
      tags: wanted,
      purgeTags: true,
    })
    const changed = changes.length > 0 && ((aws.task.check && isPlaceholder(id)) || mayTag(aws, id, resource))
    if (changed) {
      const details = changes.map(({ what }) => what)
      noteStep(aws, { action: 'change', kind: 'tags', name: id, id, region: aws.ec2.region, details })
      for (const change of aws.task.check ? [] : changes) await change.apply()
    }
    const after = changed ? wanted : before
    const removed = new Map([...before].filter(([key]) => !after.has(key)))
    return {
      changed,
      tags: new Map(after),
      added_tags:
        args.state === 'present' ? new Map([...after].filter(([key, value]) => before.get(key) !== value)) : undefined,
      removed_tags: removed.size > 0 || args.state === 'absent' ? removed : undefined,
    }
  },
})

function mayTag(aws: Aws, id: string, resource: { Tags: Tag[] }): boolean {
  if (isOurs(aws, resource)) return true
  const owner = stackOf(resource)
  if (owner !== undefined) {
    throw new MusterError(`${id} belongs to the stack "${owner}", so this stack cannot change its tags`)
  }
  aws.task.warn(
    `this stack did not create ${id}, so its tags are left as they are`,
    'Tag it on purpose with "muster run".',
  )
  return false
}
