// A production stack whose plays need no machine.
import { ZONE } from './services.ts'
import { project, stackFile } from './stack.ts'

export const CERTIFICATE = 'arn:aws:acm:us-east-1:123456789012:certificate/one'

/** `web` and `more` are laid over the web group and the whole file. `-e size=` changes the web hosts' type. */
export const productionFile = (web = {}, more = {}, db = {}) =>
  stackFile(
    {
      gate: {},
      web: {
        ...{ count: 3, type: "{{ size | default('t3.micro') }}", private: true, via: 'gate' },
        ...{ role: { policies: ['AmazonS3ReadOnlyAccess'] }, ...web },
      },
      db: {
        ...{ private: true, via: 'gate', protect: true, ports: [{ port: 5432, from: 'web' }] },
        ...{ volumes: [{ size: 20, keep: true }], ...db },
      },
    },
    {
      network: { cidr: '10.20.0.0/16', zones: 2 },
      isolate: true,
      load_balancer: { to: 'web:8080', dns: `shop.${ZONE}` },
      plays: [
        {
          hosts: 'all',
          gather_facts: false,
          tasks: [{ assert: { that: ['load_balancer.dns_name', "inventory_hostname != broken | default('')"] } }],
        },
      ],
      ...more,
    },
  )

/** An account with the hosted zone. `left` gives what has been made since. */
export async function production(file = productionFile(), settings?) {
  const stack = await project({ 's.yml': file }, settings)
  const { HostedZone } = await stack.ec2.route53.createHostedZone({ Name: ZONE, CallerReference: 'zone' })
  const atFirst = stack.ec2.leftovers()
  return { ...stack, zoneId: HostedZone.Id, left: () => stack.ec2.leftovers().filter((id) => !atFirst.includes(id)) }
}

const kindOf = (id: string) =>
  /:(role|instance-profile|loadbalancer|targetgroup)\//.exec(id)?.[1] ?? /^[a-z]+(?=-0)/.exec(id)?.[0] ?? 'record'

export function census(ids: string[]) {
  const counts = {}
  for (const kind of ids.map(kindOf)) counts[kind] = (counts[kind] ?? 0) + 1
  return counts
}

/** What `productionFile()` comes to. The record has a marker. */
export const WHOLE = {
  ...{ vpc: 1, igw: 1, subnet: 4, rtb: 2, nat: 1, eipalloc: 1, sg: 6, key: 1, role: 1, 'instance-profile': 1 },
  ...{ i: 5, vol: 1, loadbalancer: 1, targetgroup: 1, record: 2 },
}

export const DOWN = 'down s.yml --yes --force --delete-volumes'

/** From now on, looks at the targets after each call, and notes any that is stopped while it may have requests in hand. */
export function watchTargets({ ec2 }) {
  const seen = { fewestHealthy: Number.POSITIVE_INFINITY, cutOff: [] }
  ec2.onCall(({ action, moment, parameters }) => {
    const targets = ec2.targets()
    seen.fewestHealthy = Math.min(seen.fewestHealthy, targets.filter(({ state }) => state === 'healthy').length)
    if (moment !== 'before' || !/^(Terminate|Stop)Instances$/.test(action)) return
    seen.cutOff.push(...targets.filter(({ id }) => [...parameters.values()].includes(id)))
  })
  return seen
}
