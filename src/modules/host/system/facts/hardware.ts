import { sh } from '../../../../connection/script.ts'
import { type Fields, Float } from '../../../../core/value.ts'
import { pairsOf, rowsOf, wordsOf } from '../../shared/program-output.ts'
import type { Collector, Seen } from './collector.ts'

export const DMI = '/sys/devices/virtual/dmi/id'

const FIRMWARE = [
  ...['bios_date', 'bios_vendor', 'bios_version', 'board_asset_tag', 'board_name', 'board_serial', 'board_vendor'],
  ...['board_version', 'chassis_asset_tag', 'chassis_serial', 'chassis_vendor', 'chassis_version', 'product_name'],
  ...['product_serial', 'product_uuid', 'product_version'],
]

function memory(meminfo: string): Fields {
  const figures = pairsOf(meminfo, ':')
  const megabytes = (name: string) => Math.floor(Number.parseInt(figures.get(name) ?? '0', 10) / 1024)
  const [total, free] = [megabytes('MemTotal'), megabytes('MemFree')]
  const swap = { cached: megabytes('SwapCached'), free: megabytes('SwapFree'), total: megabytes('SwapTotal') }
  const available = free + megabytes('Cached') + megabytes('Buffers')
  return {
    memtotal_mb: total,
    memfree_mb: free,
    swaptotal_mb: swap.total,
    swapfree_mb: swap.free,
    memory_mb: {
      nocache: { free: available, used: total - available },
      real: { free, total, used: total - free },
      swap: { ...swap, used: swap.total - swap.free },
    },
  }
}

/** How many processors a list such as `0-3,8` names. */
function countOf(list: string): number {
  const ranges = list.split(',').map((range) => range.split('-').map(Number))
  return ranges.reduce((sum, [from = 0, to = from]) => sum + to - from + 1, 0)
}

function processors(seen: Seen): Fields {
  const blocks = (seen.file('/proc/cpuinfo') ?? '').split(/^(?=processor\s*:)/m)
  const cpus = blocks.map((block) => pairsOf(block, ':')).filter((cpu) => cpu.has('processor'))
  const [first = new Map<string, string>()] = cpus
  // Arm lists no sockets or cores, and there each processor counts as a socket.
  const sockets = new Set(cpus.map((cpu, index) => cpu.get('physical id') ?? index)).size
  const cores = Number(first.get('cpu cores') ?? 1)
  const allowed = pairsOf(seen.file('/proc/self/status') ?? '', ':').get('Cpus_allowed_list')
  return {
    processor: cpus.flatMap((cpu) => ['processor', 'vendor_id', 'model name'].flatMap((key) => cpu.get(key) ?? [])),
    processor_count: sockets,
    processor_cores: cores,
    processor_threads_per_core: Math.max(1, Math.floor(Number(first.get('siblings') ?? 1) / cores)),
    processor_vcpus: cpus.length,
    processor_nproc: Math.min(cpus.length, allowed ? countOf(allowed) : cpus.length),
    flags: first.has('flags') ? wordsOf(first.get('flags') ?? '') : undefined,
  }
}

function mac(sysctl: string): Fields {
  const [bytes, cores, threads, model, processor] = rowsOf(sysctl)
  return {
    memtotal_mb: Math.floor(Number(bytes) / 2 ** 20),
    processor_cores: Number(cores),
    processor_vcpus: Number(threads),
    model,
    processor,
  }
}

export const hardware: Collector = {
  subsets: ['hardware', 'processor', 'processor_cores', 'processor_count', 'loadavg'],
  files: [
    ...['/proc/meminfo', '/proc/cpuinfo', '/proc/uptime', '/proc/loadavg', '/proc/self/status'],
    ...[...FIRMWARE, 'sys_vendor'].map((name) => `${DMI}/${name}`),
  ],
  probes: () => ({
    macHardware: sh`[ -x /usr/bin/sw_vers ] &&
  sysctl -n hw.memsize hw.physicalcpu hw.logicalcpu hw.model machdep.cpu.brand_string`,
  }),
  read(seen) {
    if (seen.output('macHardware')) return mac(seen.output('macHardware'))
    const [one, five, fifteen] = wordsOf(seen.file('/proc/loadavg') ?? '').map((load) => new Float(Number(load)))
    return {
      ...memory(seen.file('/proc/meminfo') ?? ''),
      ...processors(seen),
      ...Object.fromEntries(FIRMWARE.map((name) => [name, seen.file(`${DMI}/${name}`) ?? 'NA'])),
      system_vendor: seen.file(`${DMI}/sys_vendor`) ?? 'NA',
      uptime_seconds: Number.parseInt(seen.file('/proc/uptime') ?? '0', 10),
      loadavg: { '15m': fifteen, '1m': one, '5m': five },
    }
  },
}
