import { hostPath, lines, resolvedPath, sh, type Word } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { splitWords } from '../../../words/shell-words.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, path, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { needs, survey } from '../shared/survey.ts'
import { lvmName, report, rowsIn, running } from './lvm.ts'

const params = {
  vg: lvmName().required(),
  pvs: listOf(path()).default([]),
  state: oneOf('present', 'absent', 'active', 'inactive').default('present'),
  pesize: text().default('4'),
  pv_options: text().default(''),
  vg_options: text().default(''),
  pvresize: boolean().default(false),
  remove_extra_pvs: boolean().default(true),
  force: boolean().default(false).describe('Remove a group that has volumes, or take a device that holds data.'),
  reset_pv_uuid: refused('Run "pvchange --uuid" with command.', false),
  reset_vg_uuid: refused('Run "vgchange --uuid" with command.', false),
}
type Wanted = Arguments<typeof params>

async function observeGroup(host: Host, { vg, pvs }: Wanted) {
  const describe = (device: string) => sh`device=$(${resolvedPath(hostPath(device.trim()))})
printf '%s;%s;%s\n' "$([ -e "$device" ] && echo there)" "$(blkid -p -o value -s TYPE -s PTTYPE "$device" | head -n 1)" "$device"`
  const found = await survey(host, {
    program: needs('vgs', 'Install lvm2 in an earlier task.'),
    groups: report('vgs', 'vg_name,vg_extent_size'),
    volumes: report('lvs', 'vg_name,lv_attr'),
    listed: sh`listed=$(${report('pvs', 'pv_name,vg_name,pv_size,dev_size,pe_start')}) || exit`,
    // LVM may know a device by a link, such as /dev/mapper/NAME.
    physical: sh`printf '%s\n' "$listed" | while IFS='; ' read -r name rest; do
  [ -z "$name" ] || printf '%s;%s\n' "$(readlink -f "$name")" "$rest"
done`,
    devices: pvs.length > 0 && lines(pvs.map(describe)),
  })
  const [, extent] = rowsIn(found.groups.text).find(([name]) => name === vg) ?? []
  return {
    extentBytes: extent === undefined ? undefined : Number(extent),
    volumes: rowsIn(found.volumes.text).flatMap(([group, state = '']) =>
      group === vg ? [{ isActive: state[4] === 'a' }] : [],
    ),
    physical: rowsIn(found.physical.text).map(([device = '', group = '', size, whole, start]) => ({
      device,
      group,
      spareBytes: Number(whole) - Number(start) - Number(size),
    })),
    devices: rowsIn(found.devices.text).map(([there, holds = '', device = '']) => ({ device, holds, exists: !!there })),
  }
}
type Found = Awaited<ReturnType<typeof observeGroup>>

/** Checks every device before any is touched. */
function preparing({ vg, pvs, pv_options, force }: Wanted, { devices, physical }: Found): Word[][] {
  const options = splitWords(pv_options)
  const mayOverwrite = force || options.some((word) => /^(-[fy]+|--force|--yes)$/.test(word))
  return devices.flatMap(({ device, exists, holds }, index) => {
    if (!exists) throw new MusterError(`Device ${pvs[index]} not found.`)
    const { group } = physical.find((each) => each.device === device) ?? {}
    if (group && group !== vg) throw new MusterError(`${device} is already in the volume group ${group}`)
    if (group !== undefined) return []
    if (holds && !mayOverwrite) {
      throw new MusterError(`${device} already holds ${holds}`, { hint: 'force: true replaces it, and all its data.' })
    }
    return [['pvcreate', !!holds && '--force', options, device]]
  })
}

function commandsFor(wanted: Wanted, found: Found): Word[][] {
  const { vg, state } = wanted
  const { extentBytes, volumes, physical } = found
  if (state === 'absent') {
    if (extentBytes === undefined) return []
    if (volumes.length === 0 || wanted.force) return [['vgremove', '--force', vg]]
    throw new MusterError(`the volume group ${vg} is not empty`, { hint: 'force: true removes it, and all its data.' })
  }
  const [prepared, devices] = [preparing(wanted, found), [...new Set(found.devices.map(({ device }) => device))]]
  if (extentBytes === undefined) {
    if (devices.length === 0) throw new ParameterError('pvs', `there is no volume group ${vg}, so pvs is needed`)
    return [
      ...prepared,
      ['vgcreate', splitWords(wanted.vg_options), '--physicalextentsize', wanted.pesize, vg, devices],
    ]
  }
  const members = physical.filter(({ group }) => group === vg)
  const added = devices.filter((device) => !members.some((member) => member.device === device))
  const extra = members.filter(
    ({ device }) => wanted.remove_extra_pvs && devices.length > 0 && !devices.includes(device),
  )
  const grown = members.filter(
    (member) => wanted.pvresize && !extra.includes(member) && member.spareBytes > extentBytes,
  )
  const switches = state !== 'present' && volumes.some(({ isActive }) => isActive !== (state === 'active'))
  return [
    ...prepared,
    ...(added.length > 0 ? [['vgextend', vg, added]] : []),
    ...grown.map(({ device }) => ['pvresize', device]),
    // LVM refuses to drop a device that holds part of a volume.
    ...(extra.length > 0 ? [['vgreduce', vg, extra.map(({ device }) => device)]] : []),
    ...(switches ? [['vgchange', '--activate', state === 'active' ? 'y' : 'n', vg]] : []),
  ]
}

export const lvg = hostModule({
  name: 'lvg',
  collections: ['community.general'],
  summary: 'Create, extend, reduce or remove an LVM volume group.',
  notes: [
    'Unlike Ansible, it takes a device that holds a file system or partitions only with `force`, or `-f` in `pv_options`. `active` and `inactive` leave what happens at boot as it is.',
  ],
  testedOnDecisionsOnly: true,
  params,
  observe: observeGroup,
  decide: (wanted, found) => running(commandsFor(wanted, found)),
})
