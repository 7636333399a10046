import { lines, type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { type Dict, type Fields, toDict } from '../../../core/value.ts'
import { wildcard } from '../../../python/fnmatch.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { nullMeans } from '../../sdk/null-means.ts'
import { type Arguments, boolean, listOf, number, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { wordsOf } from '../shared/program-output.ts'
import { SYSTEM_PATH } from '../shared/survey.ts'
import { type Mount, readMounts } from './mounts/mount-tables.ts'

const patterns = () =>
  listOf(text()).map((texts) => (name: string) => texts.length === 0 || texts.some((each) => wildcard(each).test(name)))

const params = {
  devices: patterns().describe('Shell patterns for the device.'),
  fstypes: patterns().describe("Shell patterns for the file system's type."),
  sources: listOf(
    path().map((source, name) => {
      if (source !== '') return source
      throw new ParameterError(name, `${name} contains an empty string`)
    }),
  ).describe('Files in the form of fstab; `mount` for that program; or `dynamic`, `static` and `all`, the default.'),
  mount_binary: path().default('mount').describe('Asked if no dynamic file is there. With null, it never is.'),
  include_aggregate_mounts: boolean().describe('Also list every entry, in `aggregate_mounts`.'),
  timeout: number()
    .map((seconds, name) => {
      if (seconds > 0) return seconds
      throw new ParameterError(name, `${name} must be a positive number or null, not ${seconds}`)
    })
    .describe('Seconds to wait for each mount.'),
  on_timeout: oneOf('error', 'warn', 'ignore').default('error'),
}
type Wanted = Arguments<typeof params>

/** The statuses of coreutils' `timeout` and of busybox's. */
const TIMED_OUT = [124, 143]

/** Runs a command within the task's time limit. If that passes and may be forgiven, there is no answer. */
async function withinLimit(host: Host, { timeout, on_timeout }: Wanted, command: Script, subject: string) {
  const limit = timeout !== undefined && ['timeout', timeout]
  const completed = await host.run(lines([SYSTEM_PATH, sh`${limit} ${command}`]))
  if (!limit || !TIMED_OUT.includes(completed.status)) return completed
  const message = `${subject} gave no answer within ${timeout} s`
  if (on_timeout === 'error') throw new MusterError(message, { hint: 'To go on without it, add on_timeout: warn.' })
  if (on_timeout === 'warn') host.warn(message)
  return undefined
}

async function sizesOf(host: Host, wanted: Wanted, mount: string): Promise<Fields> {
  if (!mount.startsWith('/')) return {}
  const answer = await withinLimit(host, wanted, sh`stat -f -c '%S %s %b %a %c %d' ${mount}`, `the mount ${mount}`)
  if (answer?.status !== 0) return {}
  const figures = wordsOf(answer.stdout.toString()).map(Number)
  const [unit = 0, block_size, block_total = 0, block_available = 0, inode_total = 0, inode_available = 0] = figures
  return {
    ...{ size_total: unit * block_total, size_available: unit * block_available },
    ...{ block_size, block_total, block_available, block_used: block_total - block_available },
    ...{ inode_total, inode_available, inode_used: inode_total - inode_available },
  }
}

async function uuidOf(host: Host, device: string): Promise<string | null> {
  if (!device.startsWith('/dev/')) return /^UUID="?([^"]+)/.exec(device)?.[1] ?? null
  // lsblk has it from udev, and needs no rights. blkid reads the device.
  const ask = sh`lsblk -dno UUID ${device} | grep '[^ ]' || blkid -s UUID -o value ${device}`
  return (await host.run(lines([SYSTEM_PATH, ask]))).stdout.toString().trim() || null
}

function warnOfRepeats(host: Host, table: readonly Mount[]): void {
  const places = table.map(({ mount }) => mount)
  const repeated = [...new Set(places.filter((place, index) => places.indexOf(place) < index))]
  if (repeated.length === 0) return
  host.warn(
    `${table[0]?.ansible_context.source} has several entries for ${repeated.join(', ')}, and only the first counts`,
    'Set include_aggregate_mounts: true to get them all, or false to end this warning.',
  )
}

export const mountFacts = nullMeans(
  'mount_binary',
  '',
  hostModule({
    name: 'mount_facts',
    summary: 'Put what is mounted, and what fstab lists, in the fact `mount_points`.',
    notes: [
      'The tables of Solaris and AIX are not read.',
      'A malformed line of fstab is passed over. Ansible passes over the whole file.',
    ],
    effect: 'sets-facts',
    leavesHostAlone: true,
    params,

    async act(host, wanted) {
      const { devices, fstypes, sources = [], mount_binary, include_aggregate_mounts } = wanted
      async function listWith(program: Script) {
        const completed = await withinLimit(host, wanted, program, mount_binary)
        if (completed && completed.status !== 0) throw failureOf(completed)
        return completed?.stdout.toString() ?? ''
      }
      const isWanted = ({ device, fstype }: Mount) => (devices?.(device) ?? true) && (fstypes?.(fstype) ?? true)
      const all = await readMounts(host, sources.length > 0 ? sources : ['all'], mount_binary, listWith)
      const tables = all.map((table) => table.filter(isWanted))
      if (include_aggregate_mounts === undefined) for (const table of tables) warnOfRepeats(host, table)

      const mounts = await Promise.all(
        tables.flat().map(async (each) => {
          const [sizes, uuid] = await Promise.all([sizesOf(host, wanted, each.mount), uuidOf(host, each.device)])
          return { ...each, ...sizes, uuid }
        }),
      )
      const mount_points = new Map<string, Dict>()
      for (const each of mounts) if (!mount_points.has(each.mount)) mount_points.set(each.mount, toDict(each))
      const aggregate_mounts = include_aggregate_mounts ? mounts : []
      return { fields: { changed: false, ansible_facts: { mount_points, aggregate_mounts } } }
    },
  }),
)
