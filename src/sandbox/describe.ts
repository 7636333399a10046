import type { ResourceCounts } from './api/resource-counts.ts'
import type { Status } from './protocol.ts'

const MACHINES = {
  full: 'full',
  'single-user': 'one user each, because root did not start the sandbox',
  none: 'none: instances exist only in the API',
}

const RESOURCES: Record<keyof ResourceCounts, string> = {
  natGateways: 'NAT gateway',
  loadBalancers: 'load balancer',
  targetGroups: 'target group',
  roles: 'role',
  instanceProfiles: 'instance profile',
  hostedZones: 'hosted zone',
  recordSets: 'record set',
}

function resourceRows(resources: ResourceCounts | undefined): [string, string][] {
  const counts = Object.entries(RESOURCES).flatMap(([kind, noun]) => {
    const count = resources?.[kind as keyof ResourceCounts]
    return count ? [`${count} ${noun}${count === 1 ? '' : 's'}`] : []
  })
  return counts.length ? [['Also', counts.join(', ')]] : []
}

function machineRows({ internet, whyNoSystemd, urls = {} }: Status): [string, string][] {
  if (internet === undefined) return []
  return [
    ['systemd', whyNoSystemd ? `no: ${whyNoSystemd}` : 'yes'],
    ['Internet', internet ? 'yes' : 'no'],
    ...Object.entries(urls).map(([place, url]): [string, string] => ['URL', `${url} for ${place}`]),
  ]
}

/** A running sandbox, as `muster sandbox status` shows it. */
export function describeSandbox(status: Status): string {
  const { pid, endpoint, machines, settings, instances, resources, troubles } = status
  const counts = Object.entries(instances).flatMap(([state, count]) => (count > 0 ? [`${count} ${state}`] : []))
  const rows: [string, string][] = [
    ['Endpoint', endpoint],
    ['Process', String(pid)],
    ['Machines', MACHINES[machines]],
    ...machineRows(status),
    ['Boot time', `${settings.bootSeconds} s`],
    ['Faults', settings.faults.join(', ') || 'none'],
    ['Instances', counts.join(', ') || 'none'],
    ...resourceRows(resources),
    ...troubles.map((trouble): [string, string] => ['Trouble', trouble]),
    ...(status.incidents ?? []).map(({ message, hint }): [string, string] => ['Noticed', `${message}. ${hint}`]),
  ]
  return rows.map(([label, value]) => `${label.padEnd(11)}${value}`).join('\n')
}
