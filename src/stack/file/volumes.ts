// The part of a stack file's expansion that gives hosts their volumes.

import { MusterError } from '../../core/errors.ts'
import type { RawDict, Value } from '../../core/value.ts'
import { asBoolean, Template } from '../../core/value.ts'
import { repr } from '../../python/text.ts'
import { positionOf } from '../../yaml/positions.ts'
import { writtenText } from '../../yaml/variables.ts'
import { volumeParams } from './declaration.ts'
import { launchedOf, orElse, ownPlay } from './parts.ts'
import type { Group } from './read.ts'
import type { Written } from './write.ts'
import { from, jinja } from './write.ts'

export interface Volume {
  readonly device: string
  readonly isKept: boolean
  readonly mount: string | undefined
  /** Values may still be templates. */
  readonly settings: RawDict
}

/** Each sort has its own letters, so that adding one of either never renames one of the other. */
const LETTERS = { launched: 'fghijklmno', kept: 'pqrstuvwxyz' }

export function volumesOf(written: readonly RawDict[]): Volume[] {
  const volumes: Volume[] = []
  for (const settings of written) {
    const refuse = (message: string) => new MusterError(message, { at: positionOf(settings) })
    const isKept = asBoolean(settings.get('keep')) ?? false
    const letter = LETTERS[isKept ? 'kept' : 'launched'][volumes.filter((each) => each.isKept === isKept).length]
    const device = writtenText(settings.get('device') ?? `/dev/sd${letter}`)
    const path = settings.get('mount') ?? null
    const mount = path === null ? undefined : volumeParams.mount.read(path as Value, 'mount')
    if (letter === undefined) throw refuse('this group has too many volumes')
    if (volumes.some((each) => each.device === device)) throw refuse(`two volumes have the device ${device}`)
    if (mount && volumes.some((each) => each.mount === mount)) throw refuse(`two volumes are mounted on ${mount}`)
    if (/^io/.test(writtenText(settings.get('type') ?? '')) && !settings.get('iops'))
      throw refuse('a volume of this type needs iops')
    volumes.push({ device, isKept, mount, settings })
  }
  return volumes
}

const ebsOf = ({ settings }: Volume) => ({
  volume_size: settings.get('size'),
  volume_type: settings.get('type') ?? 'gp3',
  iops: settings.get('iops') ?? undefined,
  encrypted: true,
})

/** Those that come and go with the instance, for `ec2_instance`. */
export const launchedVolumes = ({ volumes }: Group): Written[] =>
  volumes
    .filter(({ isKept }) => !isKept)
    .map((volume) => ({ device_name: volume.device, ebs: { ...ebsOf(volume), delete_on_termination: true } }))

const registerOf = (groupIndex: number, { device }: Volume) => `stack_volume_${groupIndex + 1}${device.at(-1)}`

export function keptVolumeTasks(stack: string, group: Group, groupIndex: number): Written[] {
  const { name, settings, volumes } = group
  const host = `${name}-{{ item.item.1 }}`
  const tags = settings.has('tags') ? orElse(`stack_groups['${name}'].tags`, '{}') : '{}'
  return volumes
    .filter(({ isKept }) => isKept)
    .map((volume) =>
      from(positionOf(volume.settings), {
        name: `Attach the kept volume ${volume.device} of ${name}`,
        ec2_vol: {
          instance: jinja('item.instances[0].instance_id'),
          device_name: volume.device,
          ...ebsOf(volume),
          delete_on_termination: false,
          tags: jinja(`${tags} | combine({'Name': stack_volume_name})`),
          purge_tags: false,
        },
        vars: { stack_volume_name: new Template(`${stack}-${host} {{ ${repr(volume.mount ?? volume.device)} }}`) },
        loop: launchedOf(group),
        loop_control: { label: new Template(host) },
        register: registerOf(groupIndex, volume),
      }),
    )
}

/** A host's variable: its volumes' ids by device. An instance that has drifted may lack one. */
export function volumeIdsOf({ volumes }: Group, groupIndex: number): Written {
  if (volumes.length === 0) return undefined
  const mappings = "item.instances[0].block_device_mappings | selectattr('ebs', 'defined')"
  const launched = `dict(${mappings} | map(attribute='device_name') | zip(${mappings} | map(attribute='ebs.volume_id')))`
  const kept = volumes
    .filter(({ isKept }) => isKept)
    .map((volume) => {
      const own = `${registerOf(groupIndex, volume)}.results | selectattr('item.item', 'eq', item.item) | first`
      return ` | combine({'${volume.device}': (${own}).volume_id})`
    })
  return jinja(launched + kept.join(''))
}

export function mountPlays(groups: readonly Group[]): Written[] {
  return groups.flatMap((group) => {
    const { name, volumes } = group
    // A folder is mounted before those inside it.
    const mounted = volumes.filter(({ mount }) => mount).sort((a, b) => (a.mount?.length ?? 0) - (b.mount?.length ?? 0))
    const tasks = mounted.flatMap(({ device, mount: path, settings }) =>
      [
        {
          name: `Find the volume ${device}`,
          prepare_volume: { id: jinja(`volume_ids['${device}']`), device, path },
          when: `'${device}' in volume_ids`,
          register: 'stack_volume',
        },
        {
          name: `Mount the volume ${device}`,
          mount: {
            ...{ path, src: jinja('stack_volume.src'), fstype: jinja('stack_volume.fstype') },
            ...{ opts: 'defaults,nofail', passno: 2, state: 'mounted' },
          },
          when: 'stack_volume.src is defined',
        },
      ].map((task) => from(positionOf(settings), task)),
    )
    return tasks.length > 0 ? [{ ...ownPlay(`Mount the volumes of ${name}`, [group]), become: true, tasks }] : []
  })
}
