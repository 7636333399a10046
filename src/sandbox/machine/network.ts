import { execFile, spawn } from 'node:child_process'
import { Socket } from 'node:net'
import { GATEWAY } from '../network/gateway.ts'
import type { Namespaces } from './namespaces.ts'
import { MACHINE_PATH } from './shims.ts'

// The default route leads nowhere, and is there for `ansible_default_ipv4`. The last rule makes TCP fail at once on it.
// A default VPC's addresses are loopback's, so the routes go in the table that comes first.
const ADD_INTERFACE = `
address=$1
shift
ip link show eth0 || ip link add eth0 type dummy
echo 1 > /proc/sys/net/ipv4/conf/eth0/route_localnet
ip -batch - <<END
address add $address/32 scope global dev eth0
link set eth0 up
route add ${GATEWAY} dev eth0 src $address table local
$(for block; do echo "route add $block via ${GATEWAY} dev eth0 onlink src $address table local"; done)
route add default via ${GATEWAY} dev eth0 onlink src $address
rule add ipproto tcp unreachable
END
`

/** Gives the machine's eth0 its private address and the way to its VPC's blocks. Where there is no `ip`, it does without. */
export function addInterface(machine: Namespaces, address: string, blocks: readonly string[]): Promise<unknown> {
  const command = [...machine.networkArguments(), 'sh', '-ec', ADD_INTERFACE, 'sh', address, ...blocks]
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
