import { option, sh } from '../../../connection/script.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, integer, oneOf, refused } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import {
  accountChange,
  accountCreation,
  accountName,
  findGroup,
  loginDefault,
  parseGroup,
} from './accounts/accounts.ts'

const lookUp = async (host: Host, name: string) => parseGroup((await host.run(findGroup(name))).stdout.toString())

export const group = hostModule({
  name: 'group',
  summary: 'Add, change or remove a group.',
  params: {
    name: accountName().required(),
    state: oneOf('present', 'absent').default('present'),
    gid: integer(),
    system: boolean().default(false).describe("Take a new group's id from the system range."),
    non_unique: boolean().default(false).describe('Allow a `gid` that another group has.'),
    force: boolean().default(false).describe("Remove the group even if it is a user's primary group."),
    gid_min: integer(),
    gid_max: integer(),
    local: refused('muster uses groupadd, not libuser. Leave it out.', false),
  },
  reads: 'observe',

  observe: (host, { name }) => lookUp(host, name),

  writes: (_, found) => (found ? undefined : 'anything'),

  decide({ name, state, gid, system, non_unique, force, gid_min, gid_max }, found) {
    if (non_unique && gid === undefined) throw new ParameterError('non_unique', 'non_unique needs a gid')
    if (state === 'absent') {
      return { changes: found ? [accountChange(sh`groupdel ${force && '-f'} ${name}`)] : [], fields: { name, state } }
    }
    const id = [option('-g', gid), non_unique && '-o']
    if (found) {
      const changes = gid === undefined || gid === found.gid ? [] : [accountChange(sh`groupmod ${id} ${name}`)]
      return { changes, fields: { name, state, system, gid: gid ?? found.gid } }
    }
    const range = [loginDefault('GID_MIN', gid_min), loginDefault('GID_MAX', gid_max)]
    return {
      changes: [
        accountCreation(sh`groupadd ${id} ${system && '-r'} ${range} ${name}`, async (host) => ({
          gid: (await lookUp(host, name))?.gid,
        })),
      ],
      fields: { name, state, system },
    }
  },
})
