import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, readlinkSync } from 'node:fs'
import { hostname, networkInterfaces } from 'node:os'
import { describe, expect, onTestFinished, test } from 'vitest'
import { recap } from '../support/cli.ts'
import { listen } from '../support/hosts/network.ts'
import { canRunSandbox, sandboxForTest, type Who } from '../support/sandbox.ts'
import { debianPrograms } from '../support/tools.ts'

const NAMESPACES = ['user', 'mnt', 'pid', 'uts', 'ipc', 'net']
const FOLDERS = ['/etc', '/usr/bin', '/usr/local/bin', '/var/log', '/tmp', '/dev/shm', '/root']
const playbook = readFileSync(new URL('confinement.yml', import.meta.url), 'utf8')

const realMachine = (marker: string) => ({
  files: FOLDERS.filter((folder) => existsSync(`${folder}/${marker}`) || existsSync(`${folder}/${marker}-service`)),
  hostname: hostname(),
  interfaces: networkInterfaces(),
  timeToLive: readFileSync('/proc/sys/net/ipv4/ip_default_ttl', 'utf8'),
})

for (const who of ['root', 'an ordinary user'] satisfies Who[]) {
  describe.skipIf(!(await canRunSandbox(who)))(`a sandbox started by ${who}`, () => {
    async function homeWithKey(files: Record<string, string>) {
      const home = sandboxForTest(files, who)
      const openssh = await debianPrograms('openssh-client')
      await home.run([openssh.path('ssh-keygen'), '-q', '-t', 'ed25519', '-N', '', '-f', 'key'], openssh.env)
      return home
    }

    async function realServer() {
      const seen = { connections: 0 }
      const { server, port } = await listen({ address: '127.0.0.1', port: 0 }, (socket) => {
        seen.connections++
        socket.destroy()
      })
      onTestFinished(() => void server.close())
      return { port, seen }
    }

    test('lets a play that runs as root change nothing outside its machine', async () => {
      const home = await homeWithKey({ 'site.yml': playbook })
      const { port, seen } = await realServer()
      const marker = `marker-${randomUUID()}`
      const namespaces = Object.fromEntries(NAMESPACES.map((kind) => [kind, readlinkSync(`/proc/self/ns/${kind}`)]))
      const variables = { marker, real_home: home.home, real_port: port, real_namespaces: namespaces }
      const before = realMachine(marker)

      const args = ['run', '--sandbox', '--internet', 'site.yml', '-e', JSON.stringify(variables)]
      const { exit, output } = await home.muster(args, { TOKEN: `${marker}-secret` })

      expect(exit, output).toBe(0)
      expect(recap(output).machine).toMatchObject({ ok: 7, failed: 0 })
      expect(realMachine(marker)).toEqual(before)
      expect(seen.connections).toBe(0)
    })

    test('keeps a play away from the hosts of a real inventory', async () => {
      const { port, seen } = await realServer()
      const home = await homeWithKey({
        'site.yml': '- {hosts: all, gather_facts: false, tasks: [ping: ]}',
        'prod.ini': `db ansible_host=127.0.0.1 ansible_port=${port} ansible_ssh_private_key_file=key`,
      })
      const { exit, output } = await home.muster(['run', '--sandbox', '-i', 'prod.ini', 'site.yml'])
      expect(output).toContain("127.0.0.1 is not one of the sandbox's machines")
      expect({ exit, ...seen }).toEqual({ exit: 4, connections: 0 })
    })
  })
}
