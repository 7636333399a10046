// What muster does with containers beyond Ansible. The rest is in the differential suite.
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { DOCKER_HOST } from '../../support/hosts/docker.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { tasksOn } from './tasks.ts'

describe.skipIf(!(await canStartHosts('Debian 13')))('on a real dockerd', () => {
  const fleet = useHosts(1, { ...DOCKER_HOST, python: false })
  let tasks: ReturnType<typeof tasksOn>
  beforeAll(() => {
    tasks = tasksOn(fleet)
  })
  afterAll(() => tasks?.close())
  const container = (name: string, args = {}, settings = {}) =>
    tasks.run('docker_container', { name, image: 'tiny:1', ...args }, settings)
  const listed = (name: string) =>
    fleet.hosts[0].run(`docker ps -a --no-trunc -f name=${name} --format '{{.ID}} {{.State}}'`)

  it('takes one round trip when there is nothing to do', async () => {
    await container('idle', { env: { A: 'b' } })
    expect(await container('idle', { env: { A: 'b' } })).toMatchObject({ changed: false, trips: 1 })
  })

  it.each([
    [{ mounts: [{ type: 'bind', source: '/missing', target: '/x' }] }, 'Docker refused'],
    [{ image: '127.0.0.1:1/none' }, 'connection refused'],
    [{ networks: [{ name: 'missing' }] }, 'cannot find the network missing'],
    [{ env: { A: 'new' }, comparisons: { env: 'ingore' } }, 'must be one of'],
  ])('leaves the old container running when it cannot have %j', async (args, message) => {
    const { container: old } = await container('kept')
    await expect(container('kept', args)).rejects.toThrow(message)
    expect(await listed('kept')).toBe(`${old.Id} running\n`)
  })

  it('keeps a container for a setting that Docker drops or respells', async () => {
    await container('peer')
    const args = { memory_swappiness: 10, network_mode: 'container:peer' }
    const { container: first } = await container('same', args)
    expect(await container('same', args)).toMatchObject({ changed: false })
    expect(await listed('same')).toBe(`${first.Id} running\n`)
  })

  it('recreates nothing for values that are given empty', async () => {
    const empty = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, '']))
    const blanks = empty(
      'hostname ipc_mode log_driver network_mode runtime stop_signal user mac_address memory command',
    )
    const steps = [
      ['docker_container', { name: 'blank', image: 'tiny:1', ...blanks, env: {}, healthcheck: {}, ports: [] }],
      [
        'docker_network',
        { name: 'blank', ...empty('driver ipam_driver'), ipam_config: [{ subnet: '10.5.0.0/24', gateway: '' }] },
      ],
      ['docker_volume', { name: 'blank', driver: '', driver_options: {}, recreate: 'options-changed' }],
    ] as const
    for (const [module, args] of steps) {
      await tasks.run(module, args)
      expect(await tasks.run(module, args, { check: true }), module).toMatchObject({ changed: false })
    }
  })

  it('takes a container of "docker run" for the same', async () => {
    await fleet.hosts[0].run('docker run -d --name byhand -p 8081:80 -v /srv:/srv --cap-add NET_RAW tiny:1')
    const args = { ports: ['8081:80'], volumes: ['/srv:/srv'], capabilities: ['cap_net_raw'], restart_policy: 'no' }
    expect(await container('byhand', args, { check: true })).toMatchObject({ changed: false })
  })

  it('goes on after a recreation that was cut off', async () => {
    await fleet.hosts[0].run('docker run -d --name cut tiny:1; docker create --name cut.muster-draft tiny:1')
    const { container: next, differences } = await container('cut', { env: { TOKEN: 'not shown' } })
    expect(await listed('cut')).toBe(`${next.Id} running\n`)
    expect(differences).toEqual([{ note: 'env differs: TOKEN' }])
  })

  it('does not take a short name for the start of an id', async () => {
    const { container: other } = await container('bystander')
    expect(await container(other.Id.slice(0, 2), { state: 'absent' })).toMatchObject({ changed: false })
    expect(await container(other.Id.slice(0, 12), { state: 'absent' })).toMatchObject({ changed: true })
  })

  it('fails, and finds nothing missing, when the daemon does not answer', async () => {
    const args = { state: 'absent', docker_host: 'unix:///run/none.sock' }
    await expect(container('idle', args)).rejects.toThrow('Cannot connect to the Docker daemon')
  })

  it('puts a network back, with its members, when Docker refuses its successor', async () => {
    await tasks.run('docker_network', { name: 'net', ipam_config: [{ subnet: '10.6.0.0/24' }] })
    const member = { networks: [{ name: 'net', aliases: ['db'], ipv4_address: '10.6.0.9' }] }
    await container('member', member)
    await expect(tasks.run('docker_network', { name: 'net', driver: 'brige' })).rejects.toThrow('Docker refused')
    const { changed, container: after } = await container('member', member)
    expect([changed, after.NetworkSettings.Networks.net.IPAddress]).toEqual([false, '10.6.0.9'])
  })
})
