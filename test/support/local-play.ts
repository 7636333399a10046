import { folder, muster, type Options, startMuster } from './cli.ts'

/** h1, h2 and h3 run in the test's own folder. `gone` is a closed port. */
const INVENTORY = `[up]
h[1:3] ansible_connection=local
[lost]
gone ansible_host=127.0.0.1 ansible_port=1
`

/** A playbook of one play without facts. JSON is YAML, so tasks are given as data. */
export const playOf = (hosts: string, tasks: object[], more: object = {}) => ({
  hosts,
  gather_facts: false,
  tasks,
  ...more,
})

/** A folder with the plays as site.yml, and a home that lasts from run to run. */
export function localProject(plays: object[], files: Record<string, string | Buffer> = {}) {
  const cwd = folder({ 'site.yml': JSON.stringify(plays, null, 1), 'hosts.ini': INVENTORY, ...files })
  const HOME = folder()
  const options = (given: Options = {}) => ({ cwd, ...given, env: { HOME, ...given.env } })
  const command = (flags: string[]) => ['run', '-i', 'hosts.ini', 'site.yml', ...flags]
  return {
    cwd,
    run: (flags: string[] = [], given?: Options) => muster(command(flags), options(given)),
    start: (flags: string[] = []) => startMuster(command(flags), options()),
  }
}
