// Creating, starting, stopping and removing one container.
import { pollUntil } from '../../../../connection/poll.ts'
import { option, sh } from '../../../../connection/script.ts'
import { MusterError, TaskFailure } from '../../../../core/errors.ts'
import type { Host } from '../../../sdk/host.ts'
import { applyChange, type Change } from '../../../sdk/host-module.ts'
import { docker, dockerChange, inspect, post, runDocker } from '../client.ts'
import type { Container } from './inspection.ts'
import type { Wanted } from './params.ts'
import { nested, type Setting } from './settings.ts'

export async function current(host: Host, wanted: Wanted, id: string): Promise<Container> {
  const container = await inspect<Container>(host, wanted, 'container', id)
  if (!container) throw new MusterError(`something else has removed the container ${wanted.name}`)
  return container
}

export async function create(host: Host, wanted: Wanted, name: string, image: string, settings: readonly Setting[]) {
  const { Config, HostConfig = {} } = nested(settings)
  const mode = String(HostConfig.NetworkMode || 'default')
  const first = wanted.networks?.find(({ name }) => name === mode)?.endpoint
  // Newer daemons take the MAC address only with a network.
  const endpoint = wanted.mac_address ? { ...first, MacAddress: wanted.mac_address } : first
  const query = new URLSearchParams({ name, ...(wanted.platform && { platform: wanted.platform }) })
  const { Id } = await post(host, wanted, `/containers/create?${query}`, {
    Image: image,
    AttachStdout: !wanted.detach,
    AttachStderr: !wanted.detach,
    ...Config,
    HostConfig,
    NetworkingConfig: endpoint && { EndpointsConfig: { [mode]: endpoint } },
  })
  return current(host, wanted, Id)
}

export function stopping(wanted: Wanted, { Id, State }: Container): Change[] {
  if (!State.Running) return []
  if (wanted.force_kill) return [dockerChange(wanted, 'kill', option('--signal', wanted.kill_signal), Id)]
  return [dockerChange(wanted, 'stop', option('-t', wanted.stop_timeout), Id)]
}

export async function remove(host: Host, wanted: Wanted, container: Container): Promise<void> {
  for (const change of stopping(wanted, container)) await applyChange(host, change)
  const removing = docker(
    wanted,
    'rm',
    wanted.force_kill && '--force',
    !wanted.keep_volumes && '--volumes',
    container.Id,
  )
  const { status, stderr } = await host.run(removing, { foreign: true })
  if (status === 0) return
  // With auto_remove, the daemon is already removing what was stopped.
  if (!/already in progress|no such container/i.test(stderr.toString())) throw new TaskFailure(stderr.toString().trim())
  const isGone = async () => ((await inspect(host, wanted, 'container', container.Id)) ? undefined : true)
  const timeoutSeconds = wanted.removal_wait_timeout ?? Number.POSITIVE_INFINITY
  if (await pollUntil(isGone, { timeoutSeconds, longestSleepSeconds: 1, signal: host.signal })) return
  throw new MusterError(`after ${timeoutSeconds} s, the container ${wanted.name} is still being removed`)
}

/** For `detach: false`. */
export async function runToEnd(host: Host, wanted: Wanted, container: Container) {
  const attached = sh`${docker(wanted, 'start', '--attach', container.Id)} 2>&1`
  const { status, stdout } = await host.run(attached, { foreign: true, followed: wanted.output_logs })
  const ended = (await inspect<Container>(host, wanted, 'container', container.Id)) ?? container
  if (wanted.cleanup && ended !== container) await remove(host, wanted, ended)
  const Output = stdout.toString()
  const fields = { changed: true, status, container: { ...ended, Output } }
  if (status !== 0) throw new TaskFailure(Output.trim() || `the container ended with status ${status}`, fields)
  return fields
}

export async function untilHealthy(host: Host, wanted: Wanted, id: string): Promise<Container> {
  async function look() {
    const container = await current(host, wanted, id)
    const { Running, Status, Health } = container.State
    if (!Running) throw new TaskFailure(`the container ${wanted.name} is ${Status}, not healthy`, { container })
    if (Health === undefined || Health.Status === 'healthy') return container
    return void host.waiting(`for the container ${wanted.name} to be healthy`)
  }
  const timeoutSeconds = wanted.healthy_wait_timeout > 0 ? wanted.healthy_wait_timeout : Number.POSITIVE_INFINITY
  const healthy = await pollUntil(look, { timeoutSeconds, longestSleepSeconds: 2, signal: host.signal })
  if (healthy) return healthy
  const container = await current(host, wanted, id)
  throw new TaskFailure(`timeout: after ${timeoutSeconds} s, the container ${wanted.name} is not healthy`, {
    container,
  })
}

const draftName = ({ Name }: Container) => `${Name.slice(1)}.muster-draft`

/** The next container, made while the present one still runs, so that settings which Docker refuses cost nothing. */
export async function createDraft(host: Host, wanted: Wanted, old: Container, image: string, settings: Setting[]) {
  // One that an interrupted run left has never started. Anything else of that name is not ours, and fails the creation.
  const left = await inspect<Container>(host, wanted, 'container', draftName(old))
  if (left?.State.Status === 'created') await discard(host, wanted, left)
  return create(host, wanted, draftName(old), image, settings)
}

export async function discard(host: Host, wanted: Wanted, draft: Container): Promise<void> {
  await runDocker(host, wanted, ['rm', '--volumes', draft.Id])
}

export async function replace(host: Host, wanted: Wanted, old: Container, draft: Container): Promise<void> {
  await remove(host, wanted, old)
  await runDocker(host, wanted, ['rename', draft.Id, old.Name.slice(1)])
}
