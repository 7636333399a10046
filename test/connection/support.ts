import { tmpdir } from 'node:os'
import { onTestFinished } from 'vitest'
import { createConnections } from '../../src/connection/connections.ts'
import { Script } from '../../src/connection/script.ts'
import { directDialer } from '../../src/core/dialer.ts'

const DEFAULTS = {
  transport: 'ssh',
  host: 'test',
  address: '127.0.0.1',
  sshArguments: [],
  timeoutSeconds: 30,
  hostKeyChecking: false,
  localFolder: tmpdir(),
}

/** Connections that close when the test ends. */
export function connector(options = {}) {
  const events = []
  const connections = createConnections({
    dialer: directDialer,
    instances: { at: () => undefined },
    emit: (event) => events.push(event),
    signal: new AbortController().signal,
    ...options,
  })
  onTestFinished(() => connections.close())
  return { events, connect: (settings) => connections.get({ ...DEFAULTS, ...settings }) }
}

/** Runs shell code, and gives its output as text. */
export async function run(shell, code: string, options?) {
  const { status, stdout, stderr } = await shell.run(new Script(code), options)
  return { status, stdout: stdout.toString(), stderr: stderr.toString() }
}

export const output = async (shell, code: string, options?) => (await run(shell, code, options)).stdout.trim()

/** Settings for a test host, apart from the developer's own SSH configuration. */
export const loginTo = (fleet, { address, port, name } = fleet.hosts[0]) => ({
  host: name,
  address,
  port,
  user: fleet.user,
  keyFile: fleet.keyFile,
  sshArguments: ['-F', '/dev/null'],
})

/** A stack instance as the connection layer sees it, which records what it is told. */
export function instanceAt(address: string, { id = 'i-1', fresh = false, pins = new Map() } = {}) {
  const logins = []
  const instance = {
    id,
    fresh,
    loggedIn: false,
    hostKey: () => pins.get(id),
    pinHostKey: (key) => pins.set(id, key),
    noteLogin: (login) => {
      logins.push(login)
      instance.loggedIn = true
    },
  }
  return { instances: { at: (wanted) => (wanted === address ? instance : undefined) }, logins, pins }
}
