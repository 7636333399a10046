import type { Fields } from '../../../../core/value.ts'
import type { Change } from '../../../sdk/host-module.ts'
import { dockerChange, posting } from '../client.ts'
import { covers } from '../values.ts'
import type { Rules } from './compare.ts'
import type { Container, Found } from './inspection.ts'
import type { Wanted } from './params.ts'

type Endpoint = NonNullable<Wanted['networks']>[number]['endpoint']

function fits(found: Fields, { Aliases, Links, ...others }: Endpoint): boolean {
  const holds = (key: string, names: readonly string[] = []) =>
    names.every((name) => Array.isArray(found[key]) && found[key].includes(name))
  return holds('Aliases', Aliases) && holds('Links', Links) && covers(found, others)
}

/** A container joins and leaves networks as it runs, so these never recreate it. */
export function networkChanges(wanted: Wanted, container: Container, { networks }: Found, rules: Rules): Change[] {
  const rule = rules('networks')
  if (wanted.networks === undefined || rule === 'ignore') return []
  const joined = container.NetworkSettings.Networks ?? {}
  const leave = (name: string) => dockerChange(wanted, 'network', 'disconnect', '--', name, container.Id)
  const listed = wanted.networks.map(({ name, endpoint }) => ({ name: networks.get(name)?.Name ?? name, endpoint }))
  const joining = listed.flatMap(({ name, endpoint }) => {
    const found = joined[name]
    if (found && fits(found, endpoint)) return []
    const body = { Container: container.Id, EndpointConfig: endpoint }
    return [...(found ? [leave(name)] : []), posting(wanted, `/networks/${encodeURIComponent(name)}/connect`, body)]
  })
  const others = Object.keys(joined).filter((name) => !listed.some((each) => each.name === name))
  return [...joining, ...(rule === 'strict' ? others.map(leave) : [])]
}
