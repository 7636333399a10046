// Runs host modules against a test host without the engine, so that a test can watch what crosses the connection.
import { readFileSync } from 'node:fs'
import { createConnections } from '../../../src/connection/connections.ts'
import { directDialer } from '../../../src/core/dialer.ts'
import { toDict } from '../../../src/core/value.ts'
import { commandModules } from '../../../src/modules/host/commands/index.ts'
import { fileModules } from '../../../src/modules/host/files/index.ts'
import { folder } from '../../support/cli.ts'
import type { Fleet } from '../../support/hosts.ts'

export type Tasks = ReturnType<typeof tasksOn>

/** With no fleet, tasks run on the controller. */
export function tasksOn(fleet?: Fleet, project = folder()) {
  const { signal } = new AbortController()
  const connections = createConnections({ dialer: directDialer, instances: { at: () => undefined }, emit() {}, signal })
  const connection = connections.get({
    transport: fleet ? 'ssh' : 'local',
    host: 'h1',
    address: fleet?.hosts[0].address ?? 'localhost',
    port: fleet?.hosts[0].port,
    user: 'root',
    keyFile: fleet?.keyFile,
    sshArguments: ['-F', '/dev/null', '-o', `UserKnownHostsFile=${fleet?.knownHosts}`],
    timeoutSeconds: 30,
    hostKeyChecking: true,
    localFolder: project,
  })
  const surroundings = {
    baseFolder: project,
    searchPath: () => [project],
    readFile: readFileSync,
    functions: new Map(),
    lookups: new Map(),
  }

  /** A task's context. `trips` counts each time that it sends while nothing is under way. */
  function context(settings = {}) {
    const lane = connection.shell()
    let underWay = 0
    const task = {
      host: 'h1',
      mode: 'run',
      check: false,
      diff: false,
      signal,
      connection,
      environment: new Map(),
      scope: { get: () => undefined, names: () => [], surroundings },
      dialer: directDialer,
      instances: { at: () => undefined },
      warn() {},
      waiting() {},
      trips: 0,
      shell: {
        run(script, options) {
          if (underWay++ === 0) task.trips++
          return lane.run(script, { environment: task.environment, signal, ...options }).finally(() => underWay--)
        },
      },
      ...settings,
    }
    return task
  }

  async function run(name: string, args, settings = {}) {
    const module = [...commandModules, ...fileModules].find((each) => each.name === name)
    const task = context(settings)
    const { fields, differences } = await module.run(toDict(args), task)
    return { ...fields, differences, trips: task.trips }
  }

  return { run, context, close: () => connections.close() }
}
