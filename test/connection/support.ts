import { tmpdir } from 'node:os'
import { onTestFinished } from 'vitest'
import { createConnections } from '../../src/connection/connections.ts'
import { Script } from '../../src/connection/script.ts'
import { directDialer } from '../../src/core/dialer.ts'
import { noInstances } from '../../src/core/instances.ts'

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
    instances: noInstances,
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
