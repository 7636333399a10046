import { pollUntil } from '../../../connection/poll.ts'
import { hostPath, lines, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { SANDBOX_VOLUMES } from '../../../core/sandbox.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChange, hostModule } from '../../sdk/host-module.ts'
import type { Arguments } from '../../sdk/params.ts'
import { path, text } from '../../sdk/params.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { pairsOf, rowsOf } from '../shared/program-output.ts'
import { needs, SYSTEM_PATH, survey } from '../shared/survey.ts'
import type { BlockDevice } from './block-devices.ts'
import { diskOf, LIST_DEVICES, readBlockDevices } from './block-devices.ts'
import { unescapeOctal } from './fstab.ts'

const PATIENCE_SECONDS = 120

const params = {
  id: text().required().describe("The volume's id."),
  device: text().required().describe('The name that it was attached under.'),
  path: path().required().describe('Where it is to be mounted.'),
}
type Args = Arguments<typeof params>

export const prepareVolume = hostModule({
  name: 'prepare_volume',
  summary:
    "Find an EBS volume on its host, and format it if it is blank. It serves a stack file's `volumes`. Ansible lacks it.",
  notes: [
    'It gives `src` and `fstype`, for `mount`. A blank volume gets ext4. One with any signature on it is never formatted.',
    'It fails if `path` has another volume on it, or holds files that a blank volume would hide.',
  ],
  testedOnDecisionsOnly: true,
  params,

  async act(host, args) {
    if (host.link.dialer.confined) return mountInSandbox(host, args)
    // In a plan, the volume may not be attached yet.
    const device = await findDevice(host, args, host.check ? 0 : PATIENCE_SECONDS)
    if (!device) return SKIPPED_IN_CHECK_MODE
    const found = await examine(host, device, args)
    if (found) return { fields: { changed: false, ...found } }
    if (host.check) return { fields: { changed: true } }
    // Without -F, mkfs too refuses a device that is in use.
    await applyChange(host, lines([SYSTEM_PATH, needs('mkfs.ext4'), sh`mkfs.ext4 -q ${device.path}`]))
    return { fields: { changed: true, ...(await examine(host, device, args)) } }
  },
})

/** There a volume is a folder, which no entry of /etc/fstab could name. It appears soon after it is attached. */
async function mountInSandbox(host: Host, { id, path }: Args) {
  const [volume, place] = [`${SANDBOX_VOLUMES}/${id}`, hostPath(path)]
  const { isMounted, files } = await survey(host, {
    isMounted: sh`[ ${volume} -ef ${place} ]`,
    files: sh`ls -A ${place} 2>/dev/null | head -n 1`,
  })
  if (isMounted.ok || host.check) return { fields: { changed: !isMounted.ok } }
  const look = async () => (await host.run(sh`[ -d ${volume} ]`)).status === 0 || undefined
  const isThere = await pollUntil(look, {
    timeoutSeconds: PATIENCE_SECONDS,
    longestSleepSeconds: 1,
    signal: host.signal,
  })
  if (!isThere)
    throw new MusterError(`after ${PATIENCE_SECONDS} s, this sandbox machine does not have the volume ${id}`)
  if (files.text && !(await host.output(sh`ls -A ${volume}`))) throw wouldHide({ id, path })
  await applyChange(host, lines([SYSTEM_PATH, sh`mkdir -p ${place} && mount --bind ${volume} ${place}`]))
  return { fields: { changed: true } }
}

const wouldHide = ({ id, path }: Pick<Args, 'id' | 'path'>) =>
  new MusterError(`${path} is not empty, and the blank volume ${id} would hide its files`, {
    hint: 'Move them away first, or choose another folder.',
  })

/** The disk itself, or its one partition. */
async function findDevice(host: Host, args: Args, timeoutSeconds: number): Promise<BlockDevice | undefined> {
  const look = async () => {
    const devices = readBlockDevices(await host.output(LIST_DEVICES))
    const disk = diskOf(devices, args)
    if (!disk) return void host.waiting(`for the volume ${args.id}`)
    const [only = disk, second] = devices.filter(({ parent }) => parent === disk.path)
    const device = second ? disk : only
    const other = devices.find((each) => each !== device && each.mountPoint === args.path)
    if (other) throw mistaken(`${args.path} already has ${other.path} on it, which is not the volume ${args.id}`)
    return device
  }
  if (timeoutSeconds === 0) return look()
  const device = await pollUntil(look, { timeoutSeconds, longestSleepSeconds: 2, signal: host.signal })
  if (device) return device
  throw new MusterError(`after ${timeoutSeconds} s, no disk of this host is the volume ${args.id}`)
}

const mistaken = (message: string) =>
  new MusterError(message, {
    hint: 'Volumes go by their order in the list, unless they give a "device". If the move is meant, unmount the old one and take it out of /etc/fstab.',
  })

/** Its file system, or nothing if it is blank and may be formatted. */
async function examine(host: Host, device: BlockDevice, { id, path }: Args) {
  const found = await survey(host, {
    program: needs('blkid'),
    // To blkid, a device that it cannot read looks like a blank one.
    readable: sh`head -c 512 ${device.path} >/dev/null || exit 1`,
    signatures: sh`blkid -p -o export ${device.path}`,
    mounted: sh`findmnt -rn -o TARGET -S ${device.path}`,
    files: sh`ls -A ${hostPath(path)} 2>/dev/null | head -n 1`,
  })
  const places = rowsOf(found.mounted.text).map(unescapeOctal)
  if (places.length > 0 && !places.includes(path))
    throw mistaken(`the volume ${id} is mounted on ${places[0]}, not on ${path}`)
  const signatures = pairsOf(found.signatures.text)
  const [uuid, fstype] = [signatures.get('UUID'), signatures.get('TYPE')]
  if (uuid && signatures.get('USAGE') === 'filesystem') return { src: `UUID=${uuid}`, fstype }
  const BLANK = 2
  if (found.signatures.status !== BLANK || device.parent) {
    const holds =
      fstype ?? (signatures.has('PTTYPE') || device.parent ? 'a partition table' : 'something that blkid cannot tell')
    throw new MusterError(`the volume ${id} holds ${holds}, which muster neither formats nor mounts`, {
      hint: 'Leave "mount" out, and set it up in a play.',
    })
  }
  if (found.files.text) throw wouldHide({ id, path })
  return undefined
}
