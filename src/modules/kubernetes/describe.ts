import { pollUntil } from '../../connection/poll.ts'
import { TaskFailure } from '../../core/errors.ts'
import type { Fields, Value } from '../../core/value.ts'
import type { TaskContext } from '../sdk/module.ts'
import { findAccess } from './access.ts'
import { apiClient } from './api.ts'
import { without } from './data.ts'
import type { AccessArguments, Query } from './params.ts'
import { isReady } from './ready.ts'
import { fetchResources, findType } from './resources.ts'

export async function describe(args: Query & AccessArguments, task: TaskContext): Promise<Fields> {
  const get = apiClient(await findAccess(args, task), task)
  const type = await findType(get, args)
  if (!type) {
    return { api_found: false, resources: [], msg: `the cluster has no kind ${args.kind} in ${args.api_version}` }
  }
  let found: Value[] = []
  const look = async () => {
    found = await fetchResources(get, type, args)
    return found.length > 0 && found.every((resource) => isReady(resource, args.wait_condition))
  }
  const patience = { timeoutSeconds: args.wait_timeout, longestSleepSeconds: args.wait_sleep, signal: task.signal }
  const done = (await look()) || !args.wait || (await pollUntil(look, patience))
  const fields = { api_found: true, resources: found.map((resource) => args.hidden_fields.reduce(without, resource)) }
  if (done) return fields
  const state = found.length > 0 ? 'was still not ready' : 'was still not there'
  throw new TaskFailure(`${type.kind} ${args.name ? `${args.name} ` : ''}${state} after ${args.wait_timeout} s`, fields)
}
