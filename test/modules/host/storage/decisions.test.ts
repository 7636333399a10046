import { describe, expect, it } from 'vitest'
import { toDict } from '../../../../src/core/value.ts'
import { lvg } from '../../../../src/modules/host/storage/lvg.ts'
import { lvol } from '../../../../src/modules/host/storage/lvol.ts'
import { parted } from '../../../../src/modules/host/storage/parted.ts'
import { readDisk } from '../../../../src/modules/host/storage/partition-table.ts'
import { readArguments } from '../../../../src/modules/sdk/read-arguments.ts'

const [MIB, GIB] = [2 ** 20, 2 ** 30]

function commands(module, args, found) {
  const decision = module.decide(readArguments(module.params, toDict(args)), found)
  return (decision.differences ?? []).map(({ note }) => note)
}

describe('parted', () => {
  const disk = (table: string, rows = '', holds = '') => {
    const read = readDisk(`BYT;\n/dev/x:${GIB}B:nvme:512:512:${table}:EBS:;\n${rows}`, '/dev/x')
    return { shown: read, exact: read, holds }
  }
  const used = disk('gpt', `1:1048576B:${GIB - 16897}B:${GIB - 1065472}B:ext4:data:boot, esp;\n`)
  const task = (args) => ({ device: '/dev/x', state: 'present', number: 1, ...args })

  it.each([
    ['keeps a table that the task does not name', {}, used],
    ['takes a partition that ends with the disk for whole', { resize: true }, used],
    ['never shrinks', { resize: true, part_end: '10%' }, used],
    ['knows that boot is esp', { flags: ['esp'] }, used],
    [
      'removes no partition from a disk that has only a file system',
      { state: 'absent' },
      disk('loop', '1:0B:9B:9B:xfs::;\n'),
    ],
  ])('%s', (_, args, found) => expect(commands(parted, task(args), found)).toEqual([]))

  it.each([
    [{ label: 'msdos' }, used, 'already holds partitions in a gpt table'],
    [{}, disk('unknown', '', 'LVM2_member'), 'already holds LVM2_member'],
    [{}, disk('loop', '1:0B:9B:9B:xfs::;\n', 'xfs'), 'already holds xfs'],
    [{ number: 3 }, used, 'would be number 2, not 3'],
    [{ flags: ['lvm on rm 1'] }, used, 'is not valid in flags'],
    [{ part_end: '1GiB rm 1' }, disk('gpt'), 'part_end must be a place'],
  ])('refuses %j', (args, found, message) => expect(() => commands(parted, task(args), found)).toThrow(message))
})

describe('lvg', () => {
  const member = (device: string, group = 'data', spareBytes = 0) => ({ device, group, spareBytes })
  const device = (name: string, holds = '') => ({ device: name, holds, exists: true })
  const none = { extentBytes: undefined, volumes: [], physical: [], devices: [] }
  const one = {
    extentBytes: 4 * MIB,
    volumes: [{ isActive: true }],
    physical: [member('/dev/a', 'data', GIB)],
    devices: [],
  }
  const formatted = { ...none, devices: [device('/dev/a', 'ext3')] }

  it.each([
    [
      { pvs: '/dev/a' },
      { ...none, devices: [device('/dev/a')] },
      ['pvcreate /dev/a', 'vgcreate --physicalextentsize 4 data /dev/a'],
    ],
    [
      { pvs: '/dev/a', force: true },
      formatted,
      ['pvcreate --force /dev/a', 'vgcreate --physicalextentsize 4 data /dev/a'],
    ],
    [{ pvs: '/dev/a' }, { ...one, devices: [device('/dev/a', 'LVM2_member')] }, []],
    [{}, one, []],
    [
      { pvs: '/dev/b' },
      { ...one, devices: [device('/dev/b')] },
      ['pvcreate /dev/b', 'vgextend data /dev/b', 'vgreduce data /dev/a'],
    ],
    [
      { pvs: '/dev/b', remove_extra_pvs: false },
      { ...one, devices: [device('/dev/b')] },
      ['pvcreate /dev/b', 'vgextend data /dev/b'],
    ],
    [{ pvresize: true }, one, ['pvresize /dev/a']],
    [{ state: 'inactive' }, one, ['vgchange --activate n data']],
    [{ state: 'absent', force: true }, one, ['vgremove --force data']],
    [{ state: 'absent' }, none, []],
  ])('%j', (args, found, expected) => expect(commands(lvg, { vg: 'data', ...args }, found)).toEqual(expected))

  it.each([
    [{ pvs: '/dev/a' }, formatted, 'already holds ext3'],
    [
      { pvs: '/dev/a', force: true },
      { ...formatted, physical: [member('/dev/a', 'root')] },
      'already in the volume group root',
    ],
    [{ state: 'absent' }, one, 'is not empty'],
    [{ vg: '@all', state: 'absent' }, one, 'vg may hold only'],
    [{}, none, 'pvs is needed'],
  ])('refuses %j', (args, found, message) =>
    expect(() => commands(lvg, { vg: 'data', ...args }, found)).toThrow(message),
  )
})

describe('lvol', () => {
  const group = { total: 10 * GIB, free: 2 * GIB, extent: 4 * MIB }
  const [empty, has] = [[], [{ name: 'db', bytes: 8 * GIB, isThin: false, isActive: true }]]
  const decided = (args, volumes) => commands(lvol, { vg: 'data', lv: 'db', ...args }, { group, volumes })

  it.each([
    [{ size: 512 }, empty, ['lvcreate --yes --size 512m --name db data']],
    [{ size: '+100%FREE' }, empty, ['lvcreate --yes --extents 100%FREE --name db data']],
    [{ size: '1G', thinpool: 'pool' }, empty, ['lvcreate --yes --virtualsize 1g --name db --thin data/pool']],
    [{ size: '1g', snapshot: 'before' }, has, ['lvcreate --yes --size 1g --snapshot --name before data/db']],
    [{ size: '8g' }, has, []],
    [{ size: 8190 }, has, []],
    [{ size: '80%VG' }, has, []],
    [{ size: '100%FREE', force: true }, has, []],
    [{ size: '1g', shrink: false }, has, []],
    [{ size: '+100%FREE', resizefs: true }, has, [`lvextend --resizefs --size ${10 * GIB}b data/db`]],
    [{ size: '-1g', force: true }, has, [`lvreduce --force --size ${7 * GIB}b data/db`]],
    [{ state: 'absent', force: true }, has, ['lvremove --force data/db']],
    [{ state: 'absent', force: true, snapshot: 'before' }, has, []],
  ])('%j', (args, volumes, expected) => expect(decided(args, volumes)).toEqual(expected))

  it.each([
    [{ size: '1g' }, 'would shrink'],
    [{ size: 0, force: true }, 'cannot shrink to nothing'],
    [{ state: 'absent' }, 'needs "force: true"'],
    [{ state: 'absent', force: true, lv: '' }, 'lv or thinpool is needed'],
    [{ state: 'absent', force: true, snapshot: '' }, 'snapshot is empty'],
    [{ state: 'absent', force: true, lv: '', thinpool: 'pool' }, 'lv is empty'],
    [{ size: '8 gigs' }, 'size must be a size'],
  ])('refuses %j', (args, message) => expect(() => decided(args, has)).toThrow(message))
})
