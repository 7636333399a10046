import { hostPath, lines, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, integer, listOf, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { needs, PLAIN_LANGUAGE, SYSTEM_PATH, survey } from '../shared/survey.ts'
import { byteAt, type Disk, diskFields, nextNumber, type Partition, readDisk } from './partition-table.ts'

const params = {
  device: path().required(),
  state: oneOf('info', 'present', 'absent').default('info'),
  number: integer(),
  label: oneOf('aix', 'amiga', 'bsd', 'dvh', 'gpt', 'loop', 'mac', 'msdos', 'pc98', 'sun').describe(
    'The kind of partition table. `msdos` for a blank disk.',
  ),
  part_type: oneOf('primary', 'extended', 'logical').default('primary'),
  part_start: text().default('0%'),
  part_end: text().default('100%'),
  fs_type: text(),
  name: text(),
  flags: listOf(text()).describe('If it names any, all others are turned off.'),
  resize: boolean().default(false).describe('Grow the partition to `part_end`.'),
  align: oneOf('optimal', 'minimal', 'cylinder', 'none', 'undefined').default('optimal'),
  unit: oneOf('s', 'B', 'KB', 'KiB', 'MB', 'MiB', 'GB', 'GiB', 'TB', 'TiB', '%', 'compact').default('KiB'),
}
type Wanted = Arguments<typeof params>

/** parted aligns an end, and keeps the last sectors for GPT's second copy. */
const SLACK_BYTES = 2 * 1024 * 1024

async function observeDisk(host: Host, { device, unit }: Wanted) {
  const printed = (unit: string) => sh`parted --script --machine "$device" unit ${unit} print 2>/dev/null`
  const found = await survey(host, {
    program: needs('parted'),
    readable: sh`${PLAIN_LANGUAGE}; device=${hostPath(device)}; head -c 1 "$device" >/dev/null || exit`,
    inUnit: printed(unit),
    inBytes: printed('B'),
    // parted knows neither LVM, LUKS nor RAID on a whole disk.
    holds: sh`blkid -p -o value -s TYPE "$device"`,
  })
  const [shown, exact] = [readDisk(found.inUnit.text, device), readDisk(found.inBytes.text, device)]
  return { shown, exact, holds: found.holds.text.trim() }
}

function labelling({ device, label }: Wanted, disk: Disk, holds: string): string[] {
  const hasTable = disk.table !== 'unknown' && (disk.table !== 'loop' || label === 'loop')
  if (hasTable && (label === undefined || label === disk.table)) return []
  if (holds || (hasTable && disk.partitions.length > 0)) {
    const what = holds || `partitions in a ${disk.table} table`
    throw new MusterError(`${device} already holds ${what}, which a new partition table would destroy`, {
      hint: holds ? 'Wipe it first: filesystem with "state: absent".' : 'Drop "label", or remove the partitions first.',
    })
  }
  return ['mklabel', label ?? 'msdos']
}

function creating(wanted: Wanted, number: number, disk: Disk, others: readonly Partition[]): string[] {
  const { device, part_type, fs_type, part_start, part_end, unit } = wanted
  const next = nextNumber(others, part_type === 'logical')
  if (next !== number) {
    const message = `the next partition of ${device} would be number ${next}, not ${number}`
    throw new ParameterError('number', message, 'Create the partitions in order.')
  }
  if (byteAt(part_start, unit, disk, 'part_start') >= byteAt(part_end, unit, disk, 'part_end')) {
    throw new ParameterError('part_end', 'part_end must lie after part_start')
  }
  return ['mkpart', part_type, ...(fs_type ? [word(fs_type, 'fs_type')] : []), part_start, part_end]
}

/** parted splits its arguments again, and would take what follows a space for a command. */
function word(text: string, parameter: string): string {
  if (!/^[\w().-]+$/.test(text)) throw new ParameterError(parameter, `"${text}" is not valid in ${parameter}`)
  return text
}

function naming({ name }: Wanted, number: number, found: Partition | undefined): string[] {
  if (!name || name === found?.name) return []
  const quote = ['"', "'"].find((mark) => !name.includes(mark))
  if (!quote) throw new ParameterError('name', 'parted cannot take a name with both kinds of quote')
  return ['name', String(number), quote + name + quote]
}

function flagging({ flags = [] }: Wanted, number: number, found: Partition | undefined, table: string): string[] {
  if (flags.length === 0) return []
  // In a GPT table, the two are one flag.
  const isEsp = table === 'gpt' && (flags.includes('esp') || flags.includes('boot'))
  const [kept, had] = [isEsp ? [...flags, 'esp', 'boot'] : flags, found?.flags ?? []]
  return [
    ...had.filter((flag) => !kept.includes(flag)).flatMap((flag) => ['set', String(number), flag, 'off']),
    ...flags
      .filter((flag) => !had.includes(flag))
      .flatMap((flag) => ['set', String(number), word(flag, 'flags'), 'on']),
  ]
}

function commandsFor(wanted: Wanted, disk: Disk, holds: string): string[] {
  const { state, number, part_end } = wanted
  if (state === 'info') return []
  // For a file system on the whole disk, parted lists a partition that is none.
  const partitions = disk.table === 'loop' ? [] : disk.partitions
  const found = partitions.find(({ num }) => num === number)
  if (state === 'absent') {
    if (number === undefined) throw new ParameterError('number', 'with "state: absent", number is needed')
    return found ? ['rm', String(number)] : []
  }
  const label = labelling(wanted, disk, holds)
  if (number === undefined) return label
  const grows =
    found &&
    wanted.resize &&
    byteAt(part_end, wanted.unit, disk, 'part_end') > Number.parseFloat(found.end) + SLACK_BYTES
  return [
    ...label,
    ...(found ? [] : creating(wanted, number, disk, partitions)),
    ...(grows ? ['resizepart', String(number), part_end] : []),
    ...naming(wanted, number, found),
    ...flagging(wanted, number, found, label[1] ?? disk.table),
  ]
}

export const parted = hostModule({
  name: 'parted',
  collections: ['community.general'],
  summary: "Read a disk's partitions, or create, grow or remove one.",
  notes: [
    'Unlike Ansible, it never writes a new table over partitions or a file system: remove those first. It refuses a `number` that the new partition would not get.',
    'Tested with the real parted on a file, and not on a block device. The units `cyl` and `chs` are missing.',
  ],
  params,
  observe: observeDisk,

  decide(wanted, { shown, exact, holds }) {
    const commands = commandsFor(wanted, exact, holds)
    if (commands.length === 0)
      return {
        changes: [],
        fields: { ...diskFields(shown), script: wanted.state === 'info' ? ['unit', wanted.unit, 'print'] : [] },
      }
    const script = ['unit', wanted.unit, ...commands]
    const align = wanted.align !== 'undefined' && ['--align', wanted.align]
    const change: Change = async (host) => {
      await host.output(lines([SYSTEM_PATH, sh`parted --script ${align} -- ${hostPath(wanted.device)} ${script}`]))
      return diskFields((await observeDisk(host, wanted)).shown)
    }
    return {
      changes: [change],
      fields: { ...diskFields(shown), script },
      differences: [{ note: `parted ${wanted.device} ${script.join(' ')}` }],
    }
  },
})
