import type { KeyPairInfo } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { instanceName } from '../../../../aws/ec2/instance.ts'
import {
  generatePrivateKey,
  holdsKey,
  holdsPrivateKey,
  parsePublicKey,
  publicKeyOf,
} from '../../../../aws/ec2/key-material.ts'
import { keyPairs } from '../../../../aws/ec2/key-pair.ts'
import { stackOf, tagOf, userTagsOf } from '../../../../aws/tags.ts'
import { hostPath, sh } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import { firstFew } from '../../../../core/lists.ts'
import { TAG } from '../../../../core/ownership.ts'
import { keepSecret } from '../../../../secrets/secrets.ts'
import { hostOf } from '../../../sdk/host.ts'
import { type Arguments, boolean, integer, listOf, oneOf, path, text } from '../../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { create } from '../../create.ts'
import { isOurs, refuseUnlessOurs, remove, update } from '../../lifecycle.ts'
import { planned } from '../../named.ts'
import { tagParams } from '../../shared-params.ts'
import { select } from '../instances/select.ts'
import { nameInStack } from './key-name.ts'

const params = {
  name: text().required(),
  state: oneOf('present', 'absent').default('present'),
  key_material: text().describe('The public key. Without it, a key is generated.'),
  key_type: oneOf('rsa', 'ed25519'),
  file_name: path().describe('Where to write a generated private key, in place of returning it.'),
  force: boolean().default(true).describe('Replace a key pair that holds another key.'),
  reuse: listOf(text()).describe(
    'Under `up`, take any pair of the stack that holds this key, those named here first. If there is none and `name` holds another key, the new pair gets a longer name. Ansible lacks this parameter.',
  ),
  absent_key: text().describe(
    'With `reuse`, the name of a key that is not on this machine. The pair that the stack has for it is taken as it is. Ansible lacks this parameter.',
  ),
  wait: boolean().describe('muster always waits.'),
  wait_timeout: integer().describe('muster waits for as long as EC2 may lag.'),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const ec2Key = awsModule({
  name: 'ec2_key',
  summary: 'Import, generate or remove a key pair.',
  manages: [keyPairs],
  notes: [
    'A key is generated on the controller and imported, so its private half never crosses the network.',
    'Under `up`, a generated key is kept in the state folder and returned on every run, with its path as `key.private_key_file`.',
    'Under `up`, a key pair is neither removed nor given another key while a live instance uses it.',
  ],
  params,
  prepare(args, task) {
    atMostOne(args, 'key_material', 'key_type', 'absent_key')
    if (args.absent_key && !args.reuse) throw new ParameterError('absent_key', 'absent_key needs reuse')
    if (args.reuse && (!task.cloud.ownership || args.state === 'absent')) {
      throw new ParameterError('reuse', 'reuse works only under "muster up", and with state: present')
    }
  },

  async run(aws, given) {
    const args = given.reuse && aws.stack ? { ...given, name: await nameInStack(aws, aws.stack, given) } : given
    const found = await find(aws, args.name)
    if (args.state === 'absent') {
      if (found) await discard(aws, found, args.name)
      return { changed: found !== undefined, key: null, msg: found ? 'key deleted' : 'key did not exist' }
    }
    if (args.absent_key && !found) throw new MusterError(`the key pair ${args.name} has just been removed`)
    if (args.key_material) await parsePublicKey(args.key_material)
    if (found && !(args.force && (await differs(found, args)))) return reuse(aws, args, found)
    if (found) {
      refuseUnlessOurs(aws, keyPairs, found, `replace "${args.name}" with another key`)
      await discard(aws, found, args.name)
      if (!aws.stack) {
        aws.task.warn(
          `the key pair ${args.name} gets another key, but instances that are already running keep the old one`,
        )
      }
    }
    return { changed: true, key: await make(aws, args), msg: found ? 'key pair updated' : 'key pair created' }
  },
})

/** A pair that is only planned has no place in the state folder, so it carries its own private half. */
type Pair = KeyPairInfo & { readonly plannedPrivateKey?: string | undefined }

async function find(aws: Aws, name: string): Promise<Pair | undefined> {
  const listed = await keyPairs.list(aws.ec2, exactly({ 'key-name': name }))
  return [...listed, ...planned(aws, keyPairs)].find(
    ({ KeyName, KeyPairId = '' }) => KeyName === name && !aws.stack?.hasEnded(KeyPairId),
  )
}

async function discard(aws: Aws, pair: KeyPairInfo, name: string): Promise<void> {
  refuseUnlessOurs(aws, keyPairs, pair, 'remove it')
  if (aws.stack) await refuseIfInUse(aws, name)
  await remove(aws, keyPairs, pair, name)
  if (!aws.task.check) aws.stack?.keys.forget(aws.ec2.region, name)
}

/** The key may be the only way in to those instances. */
async function refuseIfInUse(aws: Aws, name: string): Promise<void> {
  const users = (await select(aws, exactly({ 'key-name': name }))).filter(({ KeyName }) => KeyName === name)
  if (users.length === 0) return
  throw new MusterError(
    `the key pair "${name}" must stay as it is while ${firstFew(users.map(instanceName), 3)} runs with it`,
    {
      hint: 'Give a new key another name, and move the instances to it with "up --replace". "--prune" then removes the old one.',
    },
  )
}

async function differs(found: KeyPairInfo, { key_material, key_type }: Args): Promise<boolean> {
  if (key_material) return !(await holdsKey(found, key_material))
  return key_type !== undefined && found.KeyType !== undefined && found.KeyType !== key_type
}

async function reuse(aws: Aws, args: Args, found: Pair) {
  const { name, tags, purge_tags: purgeTags } = args
  const saved =
    isOurs(aws, found) && !args.key_material && !args.absent_key
      ? aws.stack?.keys.read(aws.ec2.region, name)
      : undefined
  const privateKey = found.plannedPrivateKey ?? ((await holdsPrivateKey(found, saved)) ? saved : undefined)
  if (aws.stack && isOurs(aws, found) && !privateKey && !args.key_material) await requireKeyFile(aws, args)
  const { changed, resource } = await update(aws, keyPairs, found, { name, tags, purgeTags })
  const wrote = !found.plannedPrivateKey && (await writeKeyFile(aws, args, privateKey))
  return {
    changed: changed || wrote,
    key: await fieldsOf(aws, resource, args, privateKey),
    msg: 'key pair already exists',
  }
}

async function make(aws: Aws, args: Args) {
  const { name, key_type = 'rsa' } = args
  let privateKey: string | undefined
  if (!args.key_material) {
    privateKey = await generatePrivateKey(key_type)
    // Saved first: a key pair whose private half was lost would lock everyone out.
    if (!aws.task.check) privateKey = aws.stack?.keys.save(aws.ec2.region, name, privateKey) ?? privateKey
    await writeKeyFile(aws, args, privateKey)
  }
  const material = privateKey ? await publicKeyOf(privateKey) : (args.key_material ?? '')
  const onlyInState = aws.stack && privateKey && !args.file_name
  const pair = await create(aws, keyPairs, {
    name,
    tags: new Map([...(args.tags ?? []), ...(onlyInState ? [[TAG.generated, 'true'] as const] : [])]),
    details: [privateKey ? `a new ${key_type} key` : 'from your public key'],
    conflicts: ['InvalidKeyPair.Duplicate'],
    find: () => find(aws, name),
    async send(tags) {
      const input = {
        KeyName: name,
        PublicKeyMaterial: Buffer.from(material),
        TagSpecifications: keyPairs.tagSpecifications(tags),
      }
      return aws.ec2.call('ImportKeyPair', input)
    },
    planned: (KeyPairId, Tags): Pair => ({
      KeyPairId,
      KeyName: name,
      KeyType: key_type,
      KeyFingerprint: '',
      PublicKey: material,
      Tags,
      plannedPrivateKey: privateKey,
    }),
  })
  if (!aws.task.check && !(await holdsKey(pair, material))) {
    const maker = stackOf(pair) ? `another run of the stack "${stackOf(pair)}"` : 'someone else'
    throw new MusterError(`${maker} has just created the key pair "${name}" with another key`)
  }
  if (!aws.task.check) aws.ec2.created.add(name)
  return fieldsOf(aws, pair, args, privateKey)
}

async function requireKeyFile({ task }: Aws, { name, file_name }: Args): Promise<void> {
  if (!file_name || task.planning || (await task.shell.run(sh`test -s ${hostPath(file_name)}`)).status === 0) return
  throw new MusterError(`the private key of this stack's key pair "${name}" is not on this machine`, {
    hint: `Copy it to ${file_name} from the machine that first ran "up", or take the stack down and start again.`,
  })
}

/** Says whether the file had to be written. */
async function writeKeyFile({ task }: Aws, { file_name }: Args, privateKey: string | undefined): Promise<boolean> {
  if (!file_name || !privateKey) return false
  const file = hostPath(file_name)
  if ((await task.shell.run(sh`cmp -s - ${file}`, { stdin: privateKey })).status === 0) return false
  if (!task.check) await hostOf(task).output(sh`umask 077 && rm -f ${file} && cat > ${file}`, { stdin: privateKey })
  return true
}

async function fieldsOf({ stack, ec2, task }: Aws, pair: KeyPairInfo, args: Args, privateKey: string | undefined) {
  const { name, file_name, key_material, reuse } = args
  if (privateKey) keepSecret(privateKey)
  return {
    name: pair.KeyName,
    id: pair.KeyPairId,
    fingerprint: pair.KeyFingerprint,
    type: pair.KeyType,
    tags: userTagsOf(pair),
    private_key: file_name ? undefined : privateKey,
    // A plan on a machine that lacks the key goes on as far as it can.
    private_key_file:
      privateKey || (task.planning && tagOf(pair, TAG.generated)) ? stack?.keys.path(ec2.region, name) : undefined,
    public_key: reuse && (key_material ?? (privateKey ? await publicKeyOf(privateKey) : pair.PublicKey))?.trim(),
  }
}
