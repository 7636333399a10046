import { type Dict, toDict, type Value } from '../../core/value.ts'
import { asDict } from '../runtime/convert.ts'
import { bare, type Routines } from '../runtime/routine.ts'

const listAt = (dict: Dict, key: string): Value[] => {
  const list = dict.get(key)
  return Array.isArray(list) ? list : []
}

function describe(instance: Dict, item: Value): Dict {
  const field = (...names: string[]) => names.map((name) => instance.get(name)).find(Boolean) ?? null
  const tags = instance.get('tags')
  const [publicIp, privateIp] = [field('public_ip_address', 'public_ip'), field('private_ip_address', 'private_ip')]
  return toDict({
    id: field('instance_id', 'id'),
    name: (tags instanceof Map ? tags.get('Name') : null) ?? null,
    public_ip: publicIp,
    private_ip: privateIp,
    address: publicIp ?? privateIp,
    item,
  })
}

function instancesIn(value: Value): Dict[] {
  if (Array.isArray(value)) return value.flatMap(instancesIn)
  const result = asDict(value)
  if (result.has('instance_id') || result.has('id')) return [describe(result, null)]
  if (result.has('results')) return listAt(result, 'results').flatMap(instancesIn)
  const item = result.get(result.get('ansible_loop_var') ?? 'item') ?? null
  // With exact_count, the old module lists only the new ones under `instances`.
  return [...listAt(result, 'tagged_instances'), ...listAt(result, 'instances')].map((each) =>
    describe(asDict(each), item),
  )
}

export const INSTANCE_FILTERS: Routines = {
  instances: bare((value) => {
    const byId = new Map<Value, Dict>()
    for (const instance of instancesIn(value)) {
      const id = instance.get('id') ?? instance
      if (!byId.has(id)) byId.set(id, instance)
    }
    return [...byId.values()]
  }),
}
