import type { Growth } from '../../../connection/known-instances.ts'
import { pollUntil } from '../../../connection/poll.ts'
import { lines } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChanges, hostModule } from '../../sdk/host-module.ts'
import { SYSTEM_PATH } from '../shared/survey.ts'
import { diskOf, growthSteps, LIST_DEVICES, readBlockDevices } from './block-devices.ts'

const PATIENCE_SECONDS = 300

export const growVolumes = hostModule({
  name: 'grow_volumes',
  summary: 'Grow the partitions and file systems on the volumes that `up --resize` has enlarged. Ansible lacks it.',
  notes: [
    '`up` runs it by itself, as root, once it has logged in to such a host.',
    "It grows the disk's last partition with `growpart`, and a mounted ext, xfs or btrfs file system. Of anything else, such as LVM, it warns.",
  ],
  testedOnDecisionsOnly: true,
  params: {},

  async act(host) {
    const { connection, instances } = host.link
    const known = connection.settings.transport === 'local' ? undefined : instances.at(connection.settings.address)
    const growth = instances.growths.get(known?.id ?? '')
    if (!growth || growth.isDone || host.check) return { fields: { changed: false } }
    let changed = false
    for (const volume of growth.volumes) {
      const { scripts, left } = growthSteps(await untilLarger(host, volume), volume)
      await applyChanges(
        host,
        scripts.map((script) => lines([SYSTEM_PATH, script])),
      )
      changed ||= scripts.length > 0
      if (left)
        host.warn(`the file system of ${volume.device} on ${host.name} is not grown: ${left}`, 'Grow it yourself.')
    }
    growth.isDone = true
    return { fields: { changed } }
  },
})

/** The host sees the new size a little after EC2 reports it. */
async function untilLarger(host: Host, volume: Growth['volumes'][number]) {
  const look = async (signal: AbortSignal) => {
    const devices = readBlockDevices(await host.output(LIST_DEVICES, { signal }))
    const disk = diskOf(devices, volume)
    if (!disk || disk.bytes >= volume.gibibytes * 2 ** 30) return devices
    return void host.waiting(`for ${disk.path} to be ${volume.gibibytes} GiB`)
  }
  const devices = await pollUntil(look, {
    timeoutSeconds: PATIENCE_SECONDS,
    longestSleepSeconds: 5,
    signal: host.signal,
  })
  if (devices) return devices
  throw new MusterError(`after ${PATIENCE_SECONDS} s, the host does not see ${volume.id} as ${volume.gibibytes} GiB`, {
    hint: 'The next "up" tries again.',
  })
}
