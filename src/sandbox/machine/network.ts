import { execFile, spawn } from 'node:child_process'
import { Socket } from 'node:net'
import type { Namespaces } from './namespaces.ts'
import { MACHINE_PATH } from './shims.ts'

// The default route leads nowhere, and is there for `ansible_default_ipv4`. The rule makes TCP fail at once on it.
const ADD_INTERFACE = `
ip link add eth0 type dummy || ip link add eth0 type veth peer name wire
echo 1 > /proc/sys/net/ipv4/conf/eth0/route_localnet
ip -batch - <<END
address add $1/32 scope global dev eth0
link set eth0 up
rule add ipproto tcp unreachable
route add default dev eth0 src $1
END
`

/** Gives the machine an eth0 with its private address. Where there is no `ip`, it does without. */
export function addInterface(machine: Namespaces, address: string): Promise<unknown> {
  const command = [...machine.networkArguments(), 'sh', '-ec', ADD_INTERFACE, 'sh', address]
  return new Promise((done) => execFile('nsenter', command, { env: { PATH: MACHINE_PATH } }, done))
}

/** The error that Node's own `connect` would give. */
export const connectError = (code: string, host: string, port: number) =>
  Object.assign(new Error(`connect ${code} ${host}:${port}`), { code })

// A socket stays in the network namespace that made it, so a short-lived Node makes it there and hands it back.
const CONNECT = `
const [port, ...addresses] = process.argv.slice(1)
function attempt([host, ...others]) {
  const socket = require('node:net').connect({ host, port, allowHalfOpen: true }).pause()
  socket.on('connect', () => process.send('open', socket, () => process.disconnect()))
  socket.on('error', ({ code }) => {
    if (code === 'ENETUNREACH' && others.length > 0) attempt(others)
    else process.send(code, () => process.disconnect())
  })
}
attempt(addresses)
`

/** A TCP connection made on the machine's own network, to the first of the addresses that it has a route to. */
export function connectInside(machine: Namespaces, addresses: [string, ...string[]], port: number): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const command = [...machine.networkArguments(), process.execPath, '-e', CONNECT, '--', String(port), ...addresses]
    const helper = spawn('nsenter', command, {
      env: { PATH: MACHINE_PATH },
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    })
    const fail = (code: string) => reject(connectError(code, addresses[0], port))
    helper.on('message', (code, socket) => (socket instanceof Socket ? resolve(socket) : fail(String(code))))
    helper.on('error', reject).on('close', () => fail('EHOSTUNREACH'))
  })
}
