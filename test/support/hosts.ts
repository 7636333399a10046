// Test hosts: real OpenSSH on throwaway Debian machines. This process accepts their connections,
// so whatever talks to them must be started without blocking it (no spawnSync).
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import type { Server, Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import pLimit from 'p-limit'
import { type Container, startContainer } from './hosts/container.ts'
import { debianRoot, LOGIN_USERS, packageFiles, packageLayer, type System } from './hosts/debian-root.ts'
import { listen, listenInside, relay } from './hosts/network.ts'
import { unlessUnavailable } from './tools.ts'

export { SERVER_PACKAGES } from './tools/needs.ts'
export { LOGIN_USERS, packageFiles }

export interface HostOptions {
  /** Debian 13 has cloud-init and busybox, and sudo-rs and uutils in place of sudo and coreutils. */
  system?: System
  /** False removes Python. */
  python?: boolean
  /** Boots systemd, so that services and `reboot` work. */
  systemd?: boolean
  /** More Debian packages. Each distinct list is a cached layer that a cold run must build: prefer SERVER_PACKAGES. */
  packages?: string[]
  /** Lines that win over the stock sshd_config. */
  sshdConfig?: string
  /** Shell text, run as root before the first login. */
  setUp?: string
  /** Folders of the real machine by where they appear in the host, read-only. */
  shared?: Record<string, string>
  /** Delays SSH, as distance does. */
  roundTripMs?: number
  /** The hostname, where twins must agree on it. By default the inventory name: h1, h2 ... */
  hostname?: string
}

export type Fleet = Awaited<ReturnType<typeof startHosts>>
export type TestHost = Fleet['hosts'][number]

/** For `describe.skipIf(!(await canStartHosts()))`: a loud skip on a laptop, a failure under CI=true. */
export async function canStartHosts(system?: System) {
  return (await unlessUnavailable('test hosts', () => debianRoot(system))) !== undefined
}

const FIRST_BOOT = `
ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key
ssh-keygen -q -t ed25519 -N '' -C '' -f /run/login-key
cat /etc/ssh/ssh_host_ed25519_key.pub
`

const authorize = (key: string) => `
rm /run/login-key*
for user in root ${LOGIN_USERS.join(' ')}; do
  [ $user = root ] && home=/root || home=/home/$user
  install -d -m 700 -o $user -g $user $home/.ssh
  echo '${key}' | install -m 600 -o $user -g $user /dev/stdin $home/.ssh/authorized_keys
done
`

const SSHD = ['sh', '-c', 'mkdir -p /run/sshd; exec /usr/sbin/sshd -i -E /run/sshd.log']

function shellOf(container: Container, name: string) {
  async function attempt(script: string, stdin: string | Buffer = '') {
    const child = container.enter(['sh', '-ec', script])
    child.stdin.on('error', () => {}).end(stdin)
    const [stdout, stderr, [exit]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
    return { exit: exit as number | null, stdout, stderr }
  }
  async function run(script: string, stdin?: string | Buffer) {
    const { exit, stdout, stderr } = await attempt(script, stdin)
    if (exit !== 0) throw new Error(`On ${name}, this gave status ${exit}:\n${script}\n${stdout}${stderr}`)
    return stdout
  }
  return { attempt, run }
}

async function startHost(name: string, address: string, layers: string[], options: HostOptions) {
  const { systemd = false, shared = {}, hostname = name, roundTripMs = 0 } = options
  const container = await startContainer({ name: hostname, layers, systemd, shared })
  const { attempt, run } = shellOf(container, name)
  if (systemd) await attempt('systemctl is-system-running --wait')
  const hostKey = (await run(FIRST_BOOT)).split(' ', 2).join(' ')

  let logins = 0
  function serve(socket: Socket) {
    logins++
    if (container.leader()) container.enter(SSHD, [socket, socket, 'ignore'])
    socket.destroy()
  }
  const direct = await listen({ address, port: 0 }, serve)
  const delay = (socket: Socket) => relay(socket, { address, port: direct.port }, roundTripMs)
  const front = roundTripMs ? await listen({ address, port: 0 }, delay) : direct
  const servers = new Set<Server>([direct.server, front.server])

  return {
    name,
    address,
    port: front.port,
    hostKey,
    /** Runs shell text as root under `sh -e`, not through SSH, and gives its stdout. Throws if it fails. */
    run,
    /** The same, giving `{exit, stdout, stderr}` however it ends. */
    attempt,
    /** How many connections sshd has been given. */
    connections: () => logins,
    /** Ends every SSH connection at once. */
    dropConnections: () => attempt("pkill -KILL -x 'sshd(-session)?'"),
    /** Makes a loopback server of the test, or another host's sshd, answer inside at the same address and port. */
    async reach(port: number, address = '127.0.0.1') {
      const server = await listenInside(container.leader(), { address, port })
      servers.add(server.on('connection', (socket) => relay(socket, { address, port })))
    },
    async stop() {
      for (const server of servers) server.close()
      await container.stop()
    },
  }
}

export async function startHosts(count: number, options: HostOptions = {}) {
  const { system, packages = [], python = true, sshdConfig = '', setUp = '' } = options
  const layers = [...(packages.length > 0 ? [await packageLayer(packages, system)] : []), await debianRoot(system)]
  const [second, third] = [randomInt(64, 128), randomInt(200)]
  const addressOf = (index: number) => `127.${second}.${third + Math.floor(index / 200)}.${10 + (index % 200)}`
  const fewAtOnce = pLimit(8)
  const indexes = Array.from({ length: count }, (_, index) => index)
  const hosts = await fewAtOnce.map(indexes, (index) => startHost(`h${index + 1}`, addressOf(index), layers, options))

  const folder = mkdtempSync(join(tmpdir(), 'muster-hosts-'))
  const [keyFile, knownHosts, inventory] = ['key', 'known_hosts', 'inventory.ini'].map((name) => join(folder, name))
  async function stop() {
    await Promise.all(hosts.map((host) => host.stop()))
    rmSync(folder, { recursive: true, force: true })
  }

  try {
    writeFileSync(keyFile, await hosts[0].run('cat /run/login-key'), { mode: 0o600 })
    const publicKey = (await hosts[0].run('cat /run/login-key.pub')).trim()
    writeFileSync(`${keyFile}.pub`, `${publicKey}\n`)
    const steps = [authorize(publicKey), 'cat > /etc/ssh/sshd_config.d/test.conf', python ? '' : 'rm /usr/bin/python3*']
    await fewAtOnce.map(hosts, (host) => host.run([...steps, setUp].join('\n'), `${sshdConfig}\n`))
  } catch (error) {
    await stop()
    throw error
  }

  const [user] = LOGIN_USERS
  const lines = (rows: string[]) => `${rows.join('\n')}\n`
  writeFileSync(knownHosts, lines(hosts.map(({ address, port, hostKey }) => `[${address}]:${port} ${hostKey}`)))
  writeFileSync(
    inventory,
    lines([
      '[fleet]',
      ...hosts.map(({ name, address, port }) => `${name} ansible_host=${address} ansible_port=${port}`),
      '[fleet:vars]',
      `ansible_user=${user}`,
      `ansible_ssh_private_key_file=${keyFile}`,
      `ansible_ssh_common_args=-o UserKnownHostsFile=${knownHosts}`,
      'ansible_python_interpreter=/usr/bin/python3',
    ]),
  )
  return { hosts, user, keyFile, knownHosts, inventory, stop }
}
