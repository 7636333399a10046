import { once } from 'node:events'
import { readlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { describe, expect, onTestFinished, test } from 'vitest'
import { canStartHosts, type Fleet, type HostOptions, startHosts } from './hosts.ts'
import { outputOf } from './tools/cache.ts'
import { debianPrograms } from './tools.ts'

async function start(count: number, options?: HostOptions) {
  const fleet = await startHosts(count, options)
  onTestFinished(fleet.stop)
  return fleet
}

async function ssh({ hosts, keyFile, knownHosts, user }: Fleet, index: number, command: string) {
  const client = await debianPrograms('openssh-client')
  const options = ['-F', 'none', '-i', keyFile, '-o', `UserKnownHostsFile=${knownHosts}`, '-o', 'BatchMode=yes']
  const { address, port } = hosts[index]
  return outputOf(client.path('ssh'), [...options, '-p', String(port), `${user}@${address}`, command], client.env)
}

describe.skipIf(!(await canStartHosts()))('test hosts', () => {
  test('each answers SSH with its own name and disk', async () => {
    const fleet = await start(2, { python: false, roundTripMs: 2 })
    expect(await ssh(fleet, 0, 'hostname; sudo touch /marker; command -v python3 || echo none')).toBe('h1\nnone\n')
    expect(await ssh(fleet, 1, 'hostname; ls /marker 2>/dev/null || echo none')).toBe('h2\nnone\n')
  })

  test("they share no namespace with the real machine, and cannot write its kernel's settings", async () => {
    const [host] = (await start(1)).hosts
    for (const kind of ['mnt', 'pid', 'uts', 'ipc', 'net']) {
      expect((await host.run(`readlink /proc/self/ns/${kind}`)).trim()).not.toBe(readlinkSync(`/proc/self/ns/${kind}`))
    }
    const writable =
      'for f in /proc/sys/vm/swappiness /sys/kernel /proc/sys/net/ipv4/ip_forward; do [ ! -w $f ] || echo $f; done'
    expect(await host.run(writable)).toBe('/proc/sys/net/ipv4/ip_forward\n')
  })

  test("a host reaches a test's server once told to", async () => {
    const [host] = (await start(1)).hosts
    const server = createServer((_, response) => response.end('hello')).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    const { port } = server.address()
    expect((await host.attempt(`curl -s 127.0.0.1:${port}`)).exit).toBe(7)
    await host.reach(port)
    expect(await host.run(`curl -s 127.0.0.1:${port}`)).toBe('hello')
  })

  test('a systemd host runs services, and keeps its disk over a reboot', async () => {
    const fleet = await start(1, { systemd: true })
    const bootId = () => ssh(fleet, 0, 'cat /proc/sys/kernel/random/boot_id')
    expect(await ssh(fleet, 0, 'touch kept; sudo systemctl is-active cron')).toBe('active\n')
    const before = await bootId()
    await fleet.hosts[0].attempt('systemctl reboot')
    await expect.poll(bootId, { timeout: 60_000, interval: 300 }).not.toBe(before)
    expect(await ssh(fleet, 0, 'ls')).toBe('kept\n')
  })
})
