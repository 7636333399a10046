// A VPC's router: a network namespace with a wire to each machine, and none to the real network.
import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { type Server, Socket } from 'node:net'
import { isAbsolute, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { isExecutable } from '../../core/disk.ts'
import { APART, type Ground } from '../machine/ground.ts'
import { connectError } from '../machine/network.ts'
import { GATEWAY, PROXY_PORT } from './gateway.ts'

export interface Router {
  /** Machines connect to it for the proxy. */
  readonly proxyDoor: Server
  /** Joins the network namespace of a process, where the wire is eth0. */
  addWire(name: string, pid: string, address: string): Promise<unknown>
  connect(address: string, port: number): Promise<Socket>
  loadRules(ruleset: string): Promise<unknown>
  /** Gives what `nft` prints for these commands, as JSON. */
  askRules(commands: string): Promise<string>
  close(): Promise<unknown>
}

// A socket stays in the network namespace that made it, so the process that holds the namespace makes them all.
const HOLD = `
const net = require('node:net')
const door = net.createServer().listen(${PROXY_PORT}, '0.0.0.0', () => process.send({}, door, () => door.close()))
process.on('disconnect', () => process.exit())
process.on('message', ({ id, host, port }) => {
  const socket = net.connect({ host, port, allowHalfOpen: true, noDelay: true, timeout: 10000 }).pause()
  socket.on('connect', () => process.send({ id }, socket.setTimeout(0)))
  socket.on('timeout', () => socket.destroy({ code: 'ETIMEDOUT' }))
  socket.on('error', ({ code }) => process.send({ id, code }))
})
`

// Its loopback stays down, since a default VPC's addresses are in that range.
const ADD_WIRE = `
ip link add "$1" type veth peer name eth0 netns "$2"
for setting in ip_forward "conf/$1/route_localnet"; do echo 1 > "/proc/sys/net/ipv4/$setting"; done
ip -batch - <<END
address add ${GATEWAY}/32 dev $1
link set $1 up
route replace $3/32 dev $1
END
`

interface Reply {
  readonly id?: number
  readonly code?: string
}

/** Few systems come with nft, so it may be anywhere on the user's PATH. */
function findNft(): string {
  const folders = (process.env.PATH ?? '').split(':').filter(isAbsolute)
  return folders.map((folder) => join(folder, 'nft')).find(isExecutable) ?? 'nft'
}

export async function startRouter({ above }: Ground): Promise<Router> {
  const nft = findNft()
  const holder = spawn(...above('unshare', '--net', process.execPath, '-e', HOLD), {
    ...APART,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  })
  const exited = once(holder, 'exit')
  const complaint = holder.stderr && text(holder.stderr)
  const proxyDoor = await Promise.race([
    once(holder, 'message').then(([, door]): Server => door),
    exited.then(async () => Promise.reject(new Error((await complaint)?.trim()))),
  ])

  function run(command: string[], stdin = ''): Promise<string> {
    return new Promise((resolve, reject) => {
      // Once it has ended, its process id may be another's.
      if (!holder.connected) throw new Error('the router has ended')
      execFile(
        ...above('nsenter', '--target', String(holder.pid), '--net', ...command),
        APART,
        (error, stdout, stderr) =>
          error ? reject(new Error(stderr.trim().split('\n')[0] || error.message)) : resolve(stdout),
      )
        .stdin?.on('error', () => {})
        .end(stdin)
    })
  }

  return {
    proxyDoor,
    addWire: (name, pid, address) => run(['sh', '-ec', ADD_WIRE, 'sh', name, pid, address]),
    connect: connector(holder),
    // nft reads a file only from a real pipe.
    loadRules: (ruleset) => run(['sh', '-c', 'cat | "$0" --file -', nft], ruleset),
    askRules: (commands) => run([nft, '--json', commands]),
    close() {
      proxyDoor.close()
      holder.kill()
      return exited
    },
  }
}

function connector(holder: ChildProcess): Router['connect'] {
  const waiting = new Map<number | undefined, (outcome: Socket | string) => void>()
  let lastId = 0
  holder.on('message', ({ id, code = 'EHOSTUNREACH' }: Reply, socket) =>
    waiting.get(id)?.(socket instanceof Socket ? socket : code),
  )
  holder.on('exit', () => {
    for (const settle of waiting.values()) settle('EHOSTUNREACH')
  })
  return (host, port) =>
    new Promise((resolve, reject) => {
      const id = ++lastId
      waiting.set(id, (outcome) => {
        waiting.delete(id)
        if (outcome instanceof Socket) resolve(Object.assign(outcome, { allowHalfOpen: true }))
        else reject(connectError(outcome, host, port))
      })
      holder.send({ id, host, port }, (error) => error && waiting.get(id)?.('EHOSTUNREACH'))
    })
}
