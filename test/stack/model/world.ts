// An account, a user's folder and a state folder, and the truth about them.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import sshpk from 'sshpk'
import { folder } from '../../support/cli.ts'
import { ONE_INSTANCE, openEc2, tagged, tagsOf } from '../../support/ec2.ts'
import { publicKey } from '../../support/stack.ts'
import { type Group, playbook, STACK, stackFile } from './files.ts'
import { globalResources, makeGlobalBystanders } from './global.ts'

/** Seconds. Every fault's lag stays below it. */
export const LAG = 0.06

const KEYS = { 'alice.pub': publicKey(), 'bob.pub': publicKey() }

export type Form = 'stack file' | 'playbook'

export async function openWorld(muster, form: Form, totals: Record<string, number>) {
  const ec2 = await openEc2()
  const [cwd, home] = [folder(KEYS), folder()]
  const env = { ...ec2.env, HOME: home, MUSTER_EC2_LAG: `${LAG}`, MUSTER_EC2_RATES: '*=10000/10000' }
  const stateHome = join(home, '.local/state/muster')

  // They look as much like the stack's own as anything can.
  const lookalike = { 'muster:stack': `${STACK}2`, 'muster:slot': 'web#1', 'muster:host': 'name=web-1' }
  for (const tags of [{ Name: 'db' }, { Name: 'queue' }, { Name: `${STACK}-web-1` }, { Name: 'web', ...lookalike }]) {
    await ec2.client.runInstances({ ...ONE_INSTANCE, ...tagged('instance', tags) })
  }
  await ec2.client.createKeyPair({ KeyName: 'theirs', KeyType: 'ed25519', ...tagged('key-pair', lookalike) })
  await makeGlobalBystanders(ec2)
  const [region] = ec2.regions()
  const everyId = () => [
    ...ec2.leftovers().filter((id) => /^[a-z]+-[\da-f]+$/.test(id)),
    ...globalResources(ec2).keys(),
  ]
  const [bystanderIds, atFirst] = [everyId(), ec2.leftovers()]
  const everything = () => ec2.regions()[0].tables.flatMap((table) => table.all())

  function stateFiles() {
    const all = readdirSync(home, { recursive: true, withFileTypes: true })
    return all
      .filter((each) => each.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter((path) => path.startsWith(stateHome))
  }

  return {
    ec2,
    form,
    muster,
    stateHome,
    stateFiles,
    /** Public keys whose pair or private half the test itself took away. */
    lostKeys: new Set<string>(),
    /** When the play first ran on each instance, by id. */
    configured: new Map<string, number>(),
    log: [] as string[],
    tally(what: string, count = 1) {
      if (count > 0) totals[what] = (totals[what] ?? 0) + count
    },

    run(args: string[], groups: Group[]) {
      writeFileSync(join(cwd, 'site.yml'), JSON.stringify(form === 'playbook' ? playbook(groups) : stackFile(groups)))
      return muster.run(args, cwd, env)
    },

    /** The stack's live instances. */
    instances: () =>
      ec2
        .regions()[0]
        .instances.all()
        .filter((each) => !/terminated|shutting/.test(each.state) && !bystanderIds.includes(each.id))
        .map((each) => ({
          id: each.id,
          state: each.state,
          type: each.InstanceType,
          isSpot: each.InstanceLifecycle === 'spot',
          tags: { ...impliedTags(each), ...tagsOf(each) },
          profile: each.IamInstanceProfile?.Id,
          keyName: each.KeyName,
          key: blobOf(each.authorizedKey),
        })),
    /** The ids of all that is there and is not a bystander. A spot request is part of its instance. */
    made: () => everyId().filter((id) => !bystanderIds.includes(id) && !id.startsWith('sir-')),
    /** The same, with spot requests and the markers of DNS records. */
    leftovers: () => ec2.leftovers().filter((id) => !atFirst.includes(id)),
    keptVolumes: () => region.volumes.all().flatMap((each) => ('muster:keep' in tagsOf(each) ? each.id : [])),
    keyPairs: () =>
      region.keyPairs
        .all()
        .filter(({ id }) => !bystanderIds.includes(id))
        .map((each) => ({ name: each.KeyName, key: blobOf(each.PublicKey) })),
    /** The public halves of the private keys that are at hand. */
    usableKeys: () => [
      ...Object.values(KEYS).map(blobOf),
      ...stateFiles()
        .filter((path) => path.endsWith('.pem'))
        .map((path) => blobOf(sshpk.parsePrivateKey(readFileSync(path)).toPublic().toString('ssh'))),
    ],
    bystanders: () =>
      JSON.stringify([
        everything()
          .filter(({ id }) => bystanderIds.includes(id))
          .map(({ id, state, Tags, InstanceType, epoch }) => ({ id, state, Tags, InstanceType, epoch })),
        [...globalResources(ec2)].filter(([id]) => bystanderIds.includes(id)),
      ]),

    async close() {
      ec2.client.destroy()
      await ec2.close()
      for (const path of [cwd, home]) rmSync(path, { recursive: true, force: true })
    },
  }
}

/** What the manual says that a batch's tag means. */
function impliedTags(instance): Record<string, string> {
  const [, ranges, pattern] = /^(\S+) (.*)$/s.exec(tagsOf(instance)['muster:slots'] ?? '') ?? []
  if (!ranges) return {}
  const numbers = ranges.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number)
    return Array.from({ length: last - first + 1 }, (_, index) => first + index)
  })
  const slot = pattern.replace('*', numbers[instance.AmiLaunchIndex])
  return { 'muster:slot': slot, Name: slot.replace(/#1$/, '') }
}

const blobOf = (key = '') => key.split(' ')[1]

export type World = Awaited<ReturnType<typeof openWorld>>
