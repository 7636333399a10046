// Stacks whose plays need no machine, and a record of who served when.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { tagsOf } from './ec2.ts'
import { type project, stackFile } from './stack.ts'

export type Project = Awaited<ReturnType<typeof project>>

/** Notes each instance in the file `configured`, and fails for the host that `-e broken=` names. */
export const NOTING = {
  hosts: 'all',
  gather_facts: false,
  tasks: [
    { assert: { that: "inventory_hostname != broken | default('')" } },
    { shell: 'echo {{ instance_id }} >>configured', delegate_to: 'localhost' },
  ],
}

/** `-e size=` and `-e disk=` change every group. */
export const notingStack = (instances: object, more: object = {}) =>
  stackFile(instances, {
    defaults: { type: "{{ size | default('t3.micro') }}", disk: '{{ disk | default(omit) }}' },
    plays: [NOTING],
    ...more,
  })

export const typesIn = ({ ec2 }: Project) =>
  ec2
    .live()
    .map((each) => `${tagsOf(each).Name} ${each.InstanceType}`)
    .sort()

/** From now on, looks at the fleet after each call. */
export function watchFleet({ ec2, cwd }: Project) {
  const seen = { fewestServing: Number.POSITIVE_INFINITY, mostLive: 0 }
  const file = join(cwd, 'configured')
  ec2.onCall(({ moment }) => {
    if (moment === 'before') return
    const configured = existsSync(file) ? readFileSync(file, 'utf8') : ''
    const live = ec2.live()
    const serving = live.filter(({ id, state }) => state === 'running' && configured.includes(id))
    seen.fewestServing = Math.min(seen.fewestServing, serving.length)
    seen.mostLive = Math.max(seen.mostLive, live.length)
  })
  return seen
}
