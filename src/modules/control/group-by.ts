import { defineModule } from '../sdk/module.ts'
import { listOf, text } from '../sdk/params.ts'

export const groupBy = defineModule({
  name: 'group_by',
  summary: 'Put the host in a group, which is made if need be.',
  effect: 'adds-groups',
  leavesHostAlone: true,
  params: {
    key: text().required().describe("The group's name."),
    parents: listOf(text()).default(['all']),
  },

  run(args, { inventory, host }) {
    const [group = '', ...parents] = [args.key, ...args.parents].map((name) => name.replaceAll(' ', '-'))
    const changes = [
      inventory.addGroup(group),
      ...parents.flatMap((parent) => [inventory.addGroup(parent), inventory.addChild(parent, group)]),
      inventory.addToGroup(host, group),
    ]
    return { fields: { changed: changes.includes(true), add_group: group, parent_groups: parents } }
  },
})
