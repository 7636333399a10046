import { posix } from 'node:path'
import { hostPath, option, type Word } from '../../../connection/script.ts'
import { holdsSecret } from '../../../secrets/secrets.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { type Arguments, boolean, integer, listOf, path, record, refused, text } from '../../sdk/params.ts'
import { type Client, docker } from './client.ts'
import { bytes, exactTexts, options, type Texts } from './values.ts'

export const buildParams = {
  path: path().required(),
  dockerfile: text(),
  args: options(),
  labels: exactTexts(),
  target: text(),
  platform: text(),
  network: text(),
  etc_hosts: options(),
  cache_from: listOf(text()),
  nocache: boolean(),
  pull: boolean(),
  rm: boolean(),
  shm_size: bytes(),
  container_limits: record({ memory: bytes(), memswap: bytes(), cpushares: integer(), cpusetcpus: text() }),
  use_config_proxy: refused("The client always passes on its configuration's proxies.", true),
  http_timeout: integer().describe('The client sets no limit on a silent build, so any value means the same.'),
}

export type Build = Partial<Arguments<typeof buildParams>> & { readonly path: string }

const each = (flag: string, pairs: Texts = {}, between = '='): Word =>
  Object.entries(pairs).map((pair) => [flag, pair.join(between)])

/** Gives the build's log. */
export async function buildImage(host: Host, client: Client, name: string, build: Build): Promise<string> {
  const { dockerfile, container_limits: limits } = build
  // The client reads the value of an argument that has none from its environment.
  const args = Object.entries(build.args ?? {})
  const environment = new Map(args.filter(([, value]) => holdsSecret(value)))
  const file = dockerfile && hostPath(posix.isAbsolute(dockerfile) ? dockerfile : `${build.path}/${dockerfile}`)
  const command = docker(client, [
    ['build', '--tag', name, option('--file', file || undefined)],
    args.map(([key, value]) => ['--build-arg', environment.has(key) ? key : `${key}=${value}`]),
    [each('--label', build.labels), each('--add-host', build.etc_hosts, ':')],
    build.cache_from?.map((image) => ['--cache-from', image]),
    [option('--target', build.target), option('--platform', build.platform), option('--network', build.network)],
    [!!build.nocache && '--no-cache', !!build.pull && '--pull', build.rm === false && '--rm=false'],
    [
      option('--shm-size', build.shm_size),
      option('--memory', limits?.memory),
      option('--memory-swap', limits?.memswap),
    ],
    [option('--cpu-shares', limits?.cpushares), option('--cpuset-cpus', limits?.cpusetcpus)],
    hostPath(build.path),
  ])
  const completed = await host.run(command, { environment, foreign: true, followed: true })
  const lastWords = completed.stderr.toString().trim().split('\n').at(-1)
  if (completed.status !== 0) throw failureOf(completed, `error building ${name}: ${lastWords}`)
  // BuildKit logs to stderr.
  return completed.stdout.toString() || completed.stderr.toString()
}
