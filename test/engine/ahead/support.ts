import { expect } from 'vitest'
import { folder, muster } from '../../support/cli.ts'
import type { Fleet } from '../../support/hosts.ts'

interface Setting {
  files?: Record<string, string | Buffer>
  flags?: string[]
  looksAhead?: boolean
  /** Where the host is reached, if not at its own address. */
  door?: { address: string; port: number }
}

/** Runs plays on `a` and `b`, which are two names for the fleet's first machine. Gives how each task and item ended. */
export async function runPlays(fleet: Fleet, plays: object[], setting: Setting = {}) {
  const { files = {}, flags = [], looksAhead = true, door = fleet.hosts[0] } = setting
  const inventory = `b\n[fleet]\na\n[all:vars]\nansible_host=${door.address}\nansible_port=${door.port}\nansible_user=${fleet.user}
ansible_ssh_private_key_file=${fleet.keyFile}\nansible_host_key_checking=false\n`
  const cwd = folder({ 'site.yml': JSON.stringify(plays, null, 1), 'hosts.ini': inventory, ...files })
  const env = { MUSTER_LOOK_AHEAD: String(looksAhead) }
  const run = await muster(['run', '-i', 'hosts.ini', 'site.yml', '--json', ...flags], { cwd, env })
  const events = run.stdout
    .replaceAll(cwd, '.')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(
    run.exit,
    JSON.stringify(events.filter((event) => event.outcome === 'failed' || event.problem).slice(-3)),
  ).toBe(0)
  return { cwd, events, endings: events.filter(({ type }) => type === 'task-finished' || type === 'item-finished') }
}

export const playOn = (hosts: string, tasks: object[], more = {}) => ({
  hosts,
  gather_facts: false,
  become: true,
  tasks,
  ...more,
})
