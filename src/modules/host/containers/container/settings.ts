// Where each parameter goes in the request that creates a container. Inspection gives it back in the same place.
import { posix } from 'node:path'
import type { Fields, Plain } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import { splitWords } from '../../../../words/shell-words.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { isRecord, type Texts } from '../values.ts'
import type { SettingName, Wanted } from './params.ts'
import { bindingsOf } from './ports.ts'

/** What only the host knows, and some parameters need. */
export interface HostFacts {
  readonly home: string
  readonly workingFolder: string
  readonly envFile: string | undefined
  /** Where the container's networks publish a port that names no address. */
  readonly bindAddress: string | undefined
}

export interface Setting {
  readonly name: SettingName
  readonly at: readonly string[]
  /** A set or a dictionary may hold more than the task gives, unless `comparisons` says `strict`. */
  readonly kind: 'value' | 'set' | 'dictionary'
  /** It can change while the container runs. */
  readonly isLive: boolean
  readonly value: Plain
}

const config = (kind: Setting['kind'], key: string) => ({ at: ['Config', ...key.split('.')], kind, isLive: false })
const host = (kind: Setting['kind'], key: string) => ({ at: ['HostConfig', ...key.split('.')], kind, isLive: false })
const live = (key: string) => ({ ...host('value', key), isLive: true })

const PLACES: Record<SettingName, Pick<Setting, 'at' | 'kind' | 'isLive'>> = {
  auto_remove: host('value', 'AutoRemove'),
  blkio_weight: live('BlkioWeight'),
  cap_drop: host('set', 'CapDrop'),
  capabilities: host('set', 'CapAdd'),
  cgroup_parent: host('value', 'CgroupParent'),
  cgroupns_mode: host('value', 'CgroupnsMode'),
  command: config('value', 'Cmd'),
  cpu_period: live('CpuPeriod'),
  cpu_quota: live('CpuQuota'),
  cpu_shares: live('CpuShares'),
  cpus: host('value', 'NanoCpus'),
  cpuset_cpus: live('CpusetCpus'),
  cpuset_mems: live('CpusetMems'),
  device_cgroup_rules: host('value', 'DeviceCgroupRules'),
  device_read_bps: host('set', 'BlkioDeviceReadBps'),
  device_read_iops: host('set', 'BlkioDeviceReadIOps'),
  device_requests: host('set', 'DeviceRequests'),
  device_write_bps: host('set', 'BlkioDeviceWriteBps'),
  device_write_iops: host('set', 'BlkioDeviceWriteIOps'),
  devices: host('set', 'Devices'),
  dns_opts: host('set', 'DnsOptions'),
  dns_search_domains: host('value', 'DnsSearch'),
  dns_servers: host('value', 'Dns'),
  domainname: config('value', 'Domainname'),
  entrypoint: config('value', 'Entrypoint'),
  env: config('set', 'Env'),
  etc_hosts: host('set', 'ExtraHosts'),
  exposed_ports: config('dictionary', 'ExposedPorts'),
  groups: host('set', 'GroupAdd'),
  healthcheck: config('dictionary', 'Healthcheck'),
  hostname: config('value', 'Hostname'),
  init: host('value', 'Init'),
  interactive: config('value', 'OpenStdin'),
  ipc_mode: host('value', 'IpcMode'),
  kernel_memory: live('KernelMemory'),
  labels: config('dictionary', 'Labels'),
  links: host('set', 'Links'),
  log_driver: host('value', 'LogConfig.Type'),
  log_options: host('dictionary', 'LogConfig.Config'),
  mac_address: config('value', 'MacAddress'),
  memory: live('Memory'),
  memory_reservation: live('MemoryReservation'),
  memory_swap: live('MemorySwap'),
  memory_swappiness: host('value', 'MemorySwappiness'),
  mounts: host('set', 'Mounts'),
  network_mode: host('value', 'NetworkMode'),
  oom_killer: host('value', 'OomKillDisable'),
  oom_score_adj: host('value', 'OomScoreAdj'),
  pid_mode: host('value', 'PidMode'),
  pids_limit: host('value', 'PidsLimit'),
  privileged: host('value', 'Privileged'),
  publish_all_ports: host('value', 'PublishAllPorts'),
  published_ports: host('dictionary', 'PortBindings'),
  read_only: host('value', 'ReadonlyRootfs'),
  restart_policy: live('RestartPolicy.Name'),
  restart_retries: live('RestartPolicy.MaximumRetryCount'),
  runtime: host('value', 'Runtime'),
  security_opts: host('set', 'SecurityOpt'),
  shm_size: host('value', 'ShmSize'),
  stop_signal: config('value', 'StopSignal'),
  stop_timeout: config('value', 'StopTimeout'),
  storage_opts: host('dictionary', 'StorageOpt'),
  sysctls: host('dictionary', 'Sysctls'),
  tmpfs: host('dictionary', 'Tmpfs'),
  tty: config('value', 'Tty'),
  ulimits: host('set', 'Ulimits'),
  user: config('value', 'User'),
  userns_mode: host('value', 'UsernsMode'),
  uts: host('value', 'UTSMode'),
  volume_driver: host('value', 'VolumeDriver'),
  volumes: host('set', 'Binds'),
  volumes_from: host('set', 'VolumesFrom'),
  working_dir: config('value', 'WorkingDir'),
}

export const isSetting = (name: string): name is SettingName => Object.hasOwn(PLACES, name)

const OLD_DEFAULTS: Partial<Record<SettingName, Plain>> = {
  auto_remove: false,
  init: false,
  interactive: false,
  memory: 0,
  privileged: false,
  read_only: false,
  tty: false,
}

function commandsOf({ command, entrypoint, command_handling }: Wanted) {
  const words = Array.isArray(command) ? command.map(toText) : command ? splitWords(toText(command)) : undefined
  if (command_handling === 'correct') return { command: words, entrypoint }
  const resplit = (list: string[] | undefined) => (list?.length ? splitWords(list.join(' ')) : undefined)
  return { command: Array.isArray(command) ? resplit(words) : words, entrypoint: resplit(entrypoint) }
}

function environmentOf(given: Texts | undefined, file: string | undefined): string[] | undefined {
  if (given === undefined && file === undefined) return undefined
  const rows = (file ?? '').split('\n').map((row) => row.trim())
  const pairs = rows.flatMap((row, index) => {
    if (row === '' || row.startsWith('#')) return []
    const [, key, value] = /^([^=]+)=(.*)$/.exec(row) ?? []
    if (key === undefined) throw new ParameterError('env_file', `line ${index + 1} of env_file is not NAME=value`)
    return [[key, value] as const]
  })
  return Object.entries({ ...Object.fromEntries(pairs), ...given }).map((pair) => pair.join('='))
}

const emptyEach = (keys: readonly string[]) => Object.fromEntries(keys.map((key) => [key, {}]))

function portsOf({ published_ports, exposed_ports, publish_all_ports, default_host_ip }: Wanted, facts: HostFacts) {
  const address = default_host_ip ?? facts.bindAddress ?? '0.0.0.0'
  const named = published_ports?.filter((port) => port !== 'all')
  const published = named && bindingsOf(named, address, 'published_ports')
  const exposed = Object.keys({ ...published, ...bindingsOf(exposed_ports ?? [], '', 'exposed_ports') })
  return {
    published_ports: published,
    exposed_ports: (published ?? exposed_ports) && emptyEach(exposed),
    publish_all_ports: published_ports?.includes('all') || publish_all_ports,
  }
}

/** `SOURCE:TARGET[:MODE]` is bound. A target alone is a volume without a name. */
function volumesOf(volumes: readonly string[], { home, workingFolder }: HostFacts) {
  const parts = volumes.map((volume) => volume.split(':'))
  const onHost = (source: string) =>
    /^[.~]/.test(source)
      ? posix.resolve(
          workingFolder,
          source.replace(/^~(?=\/|$)/, () => home),
        )
      : source
  const binds = parts
    .filter((each) => each.length > 1)
    .map(([source = '', target, mode = 'rw', ...more]) => [onHost(source), target, mode, ...more].join(':'))
  return { binds, unnamed: parts.flatMap((each) => (each.length === 1 ? each : [])) }
}

/** Only those that the task gives. */
export function settingsOf(wanted: Wanted, facts: HostFacts): Setting[] {
  if (wanted.restart_retries !== undefined && wanted.restart_policy === undefined) {
    throw new ParameterError('restart_retries', 'restart_retries needs a restart_policy')
  }
  const volumes = wanted.volumes && volumesOf(wanted.volumes, facts)
  const values: Readonly<Record<SettingName, Plain>> = {
    ...wanted,
    ...commandsOf(wanted),
    ...portsOf(wanted, facts),
    env: environmentOf(wanted.env, facts.envFile),
    volumes: volumes?.binds,
    network_mode: wanted.network_mode ?? (wanted.networks_cli_compatible ? wanted.networks?.[0]?.name : undefined),
  }
  const defaults = wanted.container_default_behavior === 'compatibility' ? OLD_DEFAULTS : {}
  const settings: Setting[] = [
    ...(Object.keys(PLACES) as SettingName[]).map((name) => ({
      name,
      ...PLACES[name],
      value: values[name] ?? defaults[name],
    })),
    { name: 'volumes', ...config('dictionary', 'Volumes'), value: volumes && emptyEach(volumes.unnamed) },
  ]
  return settings.filter(({ value }) => value !== undefined)
}

/** The settings, nested by their places. */
export function nested(settings: readonly Setting[]): { Config?: Fields; HostConfig?: Fields } {
  const put = (within: Plain, [key, ...deeper]: readonly string[], value: Plain): Plain => {
    const known = isRecord(within) ? within : {}
    return key === undefined ? value : { ...known, [key]: put(known[key], deeper, value) }
  }
  return settings.reduce<Plain>((all, { at, value }) => put(all, at, value), {}) as Fields
}
