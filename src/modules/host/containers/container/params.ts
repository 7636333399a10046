import type { Value } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import {
  type Arguments,
  anything,
  boolean,
  integer,
  listOf,
  number,
  oneOf,
  type Param,
  path,
  record,
  refused,
  text,
} from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { daemonParams } from '../client.ts'
import { bytes, exactTexts, nanoseconds, options } from '../values.ts'

const texts = () => listOf(text())

/** Given empty, Docker or the image fills it in, and it would then differ on every run. */
const filledIn = () => text().unsetIfEmpty()

const rates = (rate: Param<number | undefined>) =>
  listOf(
    record({ path: text().required(), rate: rate.required() }).map(({ path, rate }) => ({ Path: path, Rate: rate })),
  )

const device = text().map((given) => {
  const [PathOnHost, PathInContainer = PathOnHost, CgroupPermissions = 'rwm'] = given.split(':')
  return { PathOnHost, PathInContainer, CgroupPermissions }
})

const deviceRequest = record({
  driver: text(),
  count: integer(),
  device_ids: texts(),
  capabilities: listOf(texts()),
  options: options(),
}).map((each) => ({
  Driver: each.driver,
  Count: each.count,
  DeviceIDs: each.device_ids,
  Capabilities: each.capabilities,
  Options: each.options,
}))

const ulimit = text().map((given, name) => {
  const [, Name, soft, hard = soft] = /^(\w+):(-?\d+)(?::(-?\d+))?$/.exec(given) ?? []
  if (!Name) throw new ParameterError(name, `${name} must hold limits such as nofile:1024:4096, not "${given}"`)
  return { Name, Soft: Number(soft), Hard: Number(hard) }
})

const healthTest = (test: Value) => (Array.isArray(test) ? test.map(toText) : ['CMD-SHELL', toText(test)])

const healthcheck = record({
  test: anything().map(healthTest),
  test_cli_compatible: boolean().default(false),
  interval: nanoseconds(),
  timeout: nanoseconds(),
  start_period: nanoseconds(),
  start_interval: nanoseconds(),
  retries: integer(),
}).map(({ test, test_cli_compatible, ...each }) => ({
  Test: test ?? (test_cli_compatible || Object.values(each).every((one) => one === undefined) ? undefined : ['NONE']),
  Interval: each.interval,
  Timeout: each.timeout,
  StartPeriod: each.start_period,
  StartInterval: each.start_interval,
  Retries: each.retries,
}))

const ifAny = <T extends object>(group: T) =>
  Object.values(group).some((one) => one !== undefined) ? group : undefined

const mount = record({
  target: text().required(),
  source: text(),
  type: oneOf('volume', 'bind', 'tmpfs', 'image', 'cluster', 'npipe').default('volume'),
  read_only: boolean(),
  consistency: oneOf('cached', 'consistent', 'default', 'delegated'),
  propagation: oneOf('private', 'rprivate', 'shared', 'rshared', 'slave', 'rslave'),
  create_mountpoint: boolean(),
  non_recursive: boolean(),
  read_only_non_recursive: boolean(),
  read_only_force_recursive: boolean(),
  no_copy: boolean(),
  labels: exactTexts(),
  subpath: text(),
  volume_driver: text(),
  volume_options: options(),
  tmpfs_size: bytes(),
  tmpfs_mode: text().map((mode, name) => {
    if (!/^[0-7]+$/.test(mode)) throw new ParameterError(name, `${name} must be in octal, such as "1777"`)
    return Number.parseInt(mode, 8)
  }),
  tmpfs_options: listOf(options().map((one) => Object.entries(one).flat().filter(Boolean))),
}).map((each) => ({
  Type: each.type,
  Source: each.source,
  Target: each.target,
  ReadOnly: each.read_only,
  Consistency: each.consistency,
  BindOptions: ifAny({
    Propagation: each.propagation,
    CreateMountpoint: each.create_mountpoint,
    NonRecursive: each.non_recursive,
    ReadOnlyNonRecursive: each.read_only_non_recursive,
    ReadOnlyForceRecursive: each.read_only_force_recursive,
  }),
  VolumeOptions: ifAny({
    NoCopy: each.no_copy,
    Labels: each.labels,
    Subpath: each.type === 'image' ? undefined : each.subpath,
    DriverConfig: ifAny({ Name: each.volume_driver, Options: each.volume_options }),
  }),
  ImageOptions: ifAny({ Subpath: each.type === 'image' ? each.subpath : undefined }),
  TmpfsOptions: ifAny({ SizeBytes: each.tmpfs_size, Mode: each.tmpfs_mode, Options: each.tmpfs_options }),
}))

const macAddress = () =>
  text()
    .map((address) => address.replaceAll('-', ':').toLowerCase())
    .unsetIfEmpty()

const link = text().map((given) => (given.includes(':') ? given : `${given}:${given}`))

const network = record({
  name: text().required(),
  aliases: texts(),
  links: listOf(link),
  ipv4_address: text(),
  ipv6_address: text(),
  mac_address: macAddress(),
  driver_opts: options(),
  gw_priority: integer(),
}).map((each) => ({
  name: each.name,
  endpoint: {
    Aliases: each.aliases,
    Links: each.links,
    IPAMConfig: ifAny({ IPv4Address: each.ipv4_address, IPv6Address: each.ipv6_address }),
    MacAddress: each.mac_address,
    DriverOpts: each.driver_opts,
    GwPriority: each.gw_priority,
  },
}))

/** What a container is, each in the shape that the API takes. */
const settingParams = {
  auto_remove: boolean(),
  blkio_weight: integer(),
  cap_drop: texts(),
  capabilities: texts(),
  cgroup_parent: text(),
  cgroupns_mode: oneOf('host', 'private'),
  command: anything(),
  cpu_period: integer(),
  cpu_quota: integer(),
  cpu_shares: integer(),
  cpus: number().map((cpus) => Math.round(cpus * 1e9)),
  cpuset_cpus: text(),
  cpuset_mems: text(),
  device_cgroup_rules: texts(),
  device_read_bps: rates(bytes()),
  device_read_iops: rates(integer()),
  device_requests: listOf(deviceRequest),
  device_write_bps: rates(bytes()),
  device_write_iops: rates(integer()),
  devices: listOf(device),
  dns_opts: texts(),
  dns_search_domains: texts(),
  dns_servers: texts(),
  domainname: text(),
  entrypoint: texts(),
  env: exactTexts(),
  etc_hosts: options().map((hosts) => Object.entries(hosts).map((pair) => pair.join(':'))),
  exposed_ports: texts().aliases('exposed', 'expose'),
  groups: texts(),
  healthcheck,
  hostname: filledIn(),
  init: boolean(),
  interactive: boolean(),
  ipc_mode: filledIn(),
  kernel_memory: bytes(),
  labels: exactTexts(),
  links: listOf(link),
  log_driver: filledIn(),
  log_options: options().aliases('log_opt'),
  mac_address: macAddress(),
  memory: bytes(),
  memory_reservation: bytes(),
  memory_swap: bytes(),
  memory_swappiness: integer(),
  mounts: listOf(mount),
  network_mode: filledIn(),
  oom_killer: boolean().describe('True turns the OOM killer off, as in Ansible.'),
  oom_score_adj: integer(),
  pid_mode: text(),
  pids_limit: integer(),
  privileged: boolean(),
  publish_all_ports: boolean(),
  published_ports: texts().aliases('ports'),
  read_only: boolean(),
  restart_policy: oneOf('no', 'on-failure', 'always', 'unless-stopped'),
  restart_retries: integer(),
  runtime: filledIn(),
  security_opts: texts(),
  shm_size: bytes(),
  stop_signal: filledIn(),
  stop_timeout: integer(),
  storage_opts: options(),
  sysctls: options(),
  tmpfs: texts().map((all) => Object.fromEntries(all.map((each) => `${each}:`.split(':', 2)))),
  tty: boolean(),
  ulimits: listOf(ulimit),
  user: filledIn(),
  userns_mode: text(),
  uts: text(),
  volume_driver: text(),
  volumes: texts(),
  volumes_from: texts(),
  working_dir: filledIn(),
}

export type SettingName = keyof typeof settingParams

export const containerParams = {
  name: text().required(),
  state: oneOf('started', 'healthy', 'present', 'stopped', 'absent').default('started'),
  image: text(),
  platform: text(),
  pull: oneOf('missing', 'always', 'never', 'true', 'false').default('missing'),
  pull_check_mode_behavior: oneOf('image_not_present', 'always').default('image_not_present'),
  recreate: boolean().default(false),
  restart: boolean().default(false),
  paused: boolean(),
  comparisons: options().describe('`strict`, `ignore` or `allow_more_present`, by parameter or for `*`.'),
  ignore_image: boolean().default(false).describe('The old spelling of `comparisons: {image: ignore}`.'),
  purge_networks: boolean().default(false).describe('The old spelling of `comparisons: {networks: strict}`.'),
  image_comparison: oneOf('desired-image', 'current-image').default('desired-image'),
  image_label_mismatch: oneOf('ignore', 'fail').default('ignore'),
  image_name_mismatch: oneOf('recreate', 'ignore').default('recreate'),
  container_default_behavior: oneOf('no_defaults', 'compatibility').default('no_defaults'),
  command_handling: oneOf('correct', 'compatibility').default('correct'),
  default_host_ip: text(),
  env_file: path(),
  networks: listOf(network),
  networks_cli_compatible: boolean().default(true),
  detach: boolean().default(true),
  cleanup: boolean().default(false),
  output_logs: boolean().default(false),
  force_kill: boolean().default(false).aliases('forcekill'),
  kill_signal: text(),
  keep_volumes: boolean().default(true),
  healthy_wait_timeout: number().default(300),
  removal_wait_timeout: number(),
  trust_image_content: refused('Set DOCKER_CONTENT_TRUST in the environment.', false),
  ...settingParams,
  ...daemonParams,
}

export type Wanted = Arguments<typeof containerParams>
