import { hostPath, type Word } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { splitWords } from '../../../words/shell-words.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { withFields } from '../shared/decisions.ts'
import { needs, survey } from '../shared/survey.ts'
import { lvmName, report, rowsIn, running } from './lvm.ts'
import { type Room, targetBytes, volumeSize } from './volume-size.ts'

const params = {
  vg: lvmName().required(),
  lv: lvmName(),
  size: volumeSize().strict(),
  state: oneOf('present', 'absent').default('present'),
  active: boolean().default(true),
  force: boolean().default(false).describe('Needed to shrink or remove a volume.'),
  shrink: boolean().default(true),
  resizefs: boolean().default(false),
  snapshot: lvmName().describe('The volume is a snapshot of `lv`, with this name.'),
  thinpool: lvmName().describe('The pool of a thin `lv`. Without `lv`, the volume is this pool.'),
  pvs: listOf(path()).default([]),
  opts: text().default('').describe('More arguments for lvcreate.'),
}
type Wanted = Arguments<typeof params>

async function observeVolumes(host: Host, { vg }: Wanted) {
  const found = await survey(host, {
    program: needs('lvs', 'Install lvm2 in an earlier task.'),
    groups: report('vgs', 'vg_name,vg_size,vg_free,vg_extent_size'),
    volumes: report('lvs', 'vg_name,lv_name,lv_size,lv_attr'),
  })
  const [, total, free, extent] = rowsIn(found.groups.text).find(([name]) => name === vg) ?? []
  return {
    group: total === undefined ? undefined : { total: Number(total), free: Number(free), extent: Number(extent) },
    volumes: rowsIn(found.volumes.text)
      .filter(([group]) => group === vg)
      .map(([, name, bytes, state = '']) => ({
        name,
        bytes: Number(bytes),
        isThin: state[0] === 'V',
        isActive: state[4] === 'a',
      })),
  }
}
type Volume = Awaited<ReturnType<typeof observeVolumes>>['volumes'][number]

function creating({ vg, lv, size, snapshot, thinpool, pvs, opts }: Wanted, origin: Volume | undefined): Word[] {
  if (snapshot && !origin) throw new MusterError(`cannot find the volume ${vg}/${lv} to take a snapshot of`)
  if (!size && !(snapshot && origin?.isThin)) throw new ParameterError('size', 'size is needed to create a volume')
  if (size?.sign === '-') throw new ParameterError('size', 'a new volume cannot have a negative size')
  const [start, sized] = [['lvcreate', '--yes', splitWords(opts)], size && [size.flag, size.spelt]]
  if (snapshot) return [start, sized, '--snapshot', '--name', snapshot, `${vg}/${lv}`]
  if (!thinpool) return [start, sized, '--name', lv, vg, pvs.map(hostPath)]
  if (!lv) return [start, sized, '--thin', `${vg}/${thinpool}`, pvs.map(hostPath)]
  if (size?.of) throw new ParameterError('size', 'a thin volume needs a size that is no percentage')
  return [start, '--virtualsize', size?.spelt, '--name', lv, '--thin', `${vg}/${thinpool}`]
}

function resizing({ vg, size, shrink, force, resizefs, pvs }: Wanted, volume: Volume, room: Room): Word[][] {
  if (!size) return []
  const [target, name] = [targetBytes(size, volume.bytes, room), `${vg}/${volume.name}`]
  const change = [resizefs && '--resizefs', '--size', `${target}b`, name]
  if (target > volume.bytes && size.of === 'PVS' && pvs.length > 0) {
    throw new ParameterError('size', 'muster cannot resize by %PVS together with pvs', 'Give the size in units.')
  }
  if (target > volume.bytes) return [['lvextend', change, pvs.map(hostPath)]]
  if (target === volume.bytes || !shrink) return []
  if (target <= 0) throw new ParameterError('size', `${name} cannot shrink to nothing`)
  if (force) return [['lvreduce', '--force', resizefs && '--yes', change]]
  throw new MusterError(`${name} has ${volume.bytes} bytes, and would shrink to ${target}`, {
    hint: '"shrink: false" leaves it. "force: true" shrinks it, which without resizefs destroys its file system.',
  })
}

export const lvol = hostModule({
  name: 'lvol',
  collections: ['community.general'],
  summary: 'Create, resize or remove an LVM volume, snapshot or thin pool.',
  notes: ['Unlike in Ansible, a size in `%FREE` never shrinks a volume, so `100%FREE` can run again.'],
  testedOnDecisionsOnly: true,
  params,
  observe: observeVolumes,

  decide(wanted, { group, volumes }) {
    const { vg, lv, snapshot, thinpool, state, active } = wanted
    const name = snapshot || lv || thinpool
    if (!name || (snapshot && !lv)) throw new ParameterError('lv', 'lv or thinpool is needed')
    const [volume, origin] = [name, lv].map((each) => volumes.find((one) => one.name === each))
    if (state === 'absent') {
      // With an empty variable there, the task would name the snapshot's origin or the whole pool.
      const blank = (['snapshot', 'lv'] as const).find((key) => wanted[key] === '')
      if (blank) throw new ParameterError(blank, `${blank} is empty, so it is not clear what to remove`, 'Use omit.')
      if (!volume) return []
      if (wanted.force) return running([['lvremove', '--force', `${vg}/${name}`]])
      throw new MusterError(`removing ${vg}/${name} needs "force: true"`, {
        hint: 'It destroys all that the volume holds.',
      })
    }
    if (!group) throw new MusterError(`the volume group ${vg} does not exist`, { hint: 'Create it with lvg first.' })
    const switching = [['lvchange', '--activate', active ? 'y' : 'n', '--ignoreactivationskip', `${vg}/${name}`]]
    if (!volume) return running([creating(wanted, origin), ...(active ? [] : switching)])
    const resized = resizing(wanted, volume, { ...group, origin: origin?.bytes ?? 0 })
    const switched = volume.isActive === active ? [] : switching
    const commands = active ? [...switched, ...resized] : [...resized, ...switched]
    return withFields(running(commands), { vg, lv: name, size: volume.bytes / 1024 ** 2 })
  },
})
