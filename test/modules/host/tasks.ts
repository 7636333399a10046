// Runs host modules against a test host without the engine, so that a test can watch what crosses the connection.

import { readFileSync } from 'node:fs'
import { afterAll, beforeAll } from 'vitest'
import { builtInRegistry } from '../../../src/cli/registry.ts'
import { createConnections } from '../../../src/connection/connections.ts'
import { directDialer } from '../../../src/core/dialer.ts'
import { toDict } from '../../../src/core/value.ts'
import { folder } from '../../support/cli.ts'
import type { Fleet } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'

const registry = builtInRegistry()

type Tasks = ReturnType<typeof tasksOn>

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
    library: registry.library,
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
    const task = context(settings)
    const { fields, differences } = await registry.findModule(name).run(toDict(args), task)
    return { ...fields, differences, trips: task.trips }
  }

  return { run, context, close: () => connections.close() }
}

/** One host with no Python, and tasks on it, for all tests of a suite. Both are filled in before the first test. */
export function useTasks(setUp: string, files = {}) {
  const fleet = useHosts(1, { python: false, setUp })
  const tasks = {} as Tasks
  beforeAll(() => void Object.assign(tasks, tasksOn(fleet, folder(files))))
  afterAll(() => tasks.close?.())
  return { fleet, tasks }
}

/** Set-up for a host. With `SPYING` as its environment, a task notes in /run/started each program that it starts. */
export const SPIES = `mkdir /spies; for name in $(ls /usr/bin | grep -xE '[a-z0-9]+'); do
  printf '#!/bin/sh\\necho %s >> /run/started; exec /usr/bin/%s "$@"\\n' $name $name > /spies/$name
done; chmod +x /spies/*`
export const SPYING = new Map([['PATH', '/spies']])
