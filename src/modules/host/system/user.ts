import { sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { Host } from '../../sdk/host.ts'
import { type Change, type Decision, hostModule } from '../../sdk/host-module.ts'
import { accountChange, accountCreation, endIdleShells } from './accounts/accounts.ts'
import { generateKey } from './accounts/ssh-key.ts'
import { addUser, makeHome, modifyUser, passwordChanges } from './accounts/user-changes.ts'
import { userParams, type WantedUser } from './accounts/user-params.ts'
import { observeUser, type UserState } from './accounts/user-state.ts'

function described({ groups }: WantedUser, { account, key }: UserState): Fields {
  if (!account) return {}
  const { uid, gid, comment, home, shell } = account
  const keyFields = { ssh_key_file: key?.file, ssh_public_key: key?.publicKey, ssh_fingerprint: key?.fingerprint }
  return { uid, group: gid, comment, home, shell, groups: groups?.join(','), ...keyFields }
}

function removal({ name, state, force, remove }: WantedUser, { account }: UserState): Decision {
  if (!account) return { changes: [], fields: { name, state } }
  const userdel = accountChange(sh`userdel ${force && '-f'} ${remove && '-r'} ${name}`)
  return { changes: [endIdleShells, userdel], fields: { name, state, force, remove } }
}

/** sshd fixes a login's groups when it authenticates, so a new shell is not enough. */
function logInAgain(name: string): Change {
  return async ({ link: { connection } }) => {
    if (connection.settings.user === name) await connection.reset()
    return undefined
  }
}

/** For a new user, those that follow `useradd`. */
function accountChanges(wanted: WantedUser, found: UserState): Change[] {
  const { account, shadow, home } = found
  if (!account) return passwordChanges(wanted, undefined)
  const usermod = modifyUser(wanted, found, account)
  return [
    ...(usermod ? [endIdleShells, accountChange(usermod)] : []),
    ...(usermod && (wanted.groups ?? wanted.group) ? [logInAgain(wanted.name)] : []),
    ...(wanted.create_home && !home.exists ? [makeHome(wanted, home.path)] : []),
    ...passwordChanges(wanted, shadow),
  ]
}

export const user = hostModule({
  name: 'user',
  summary: 'Add, change or remove a user.',
  notes: ['Later tasks see new groups at once, even as the login user, with no `meta: reset_connection`.'],
  params: userParams,
  reads: observeUser,

  async observe(host, wanted) {
    if (wanted.password && !/^!*(\$\w+\$|\*|$|[./\w]{13}$)/.test(wanted.password)) {
      host.warn('the password is not a hash, so nobody can log in with it', "Use password_hash('sha512').")
    }
    const found = await observeUser(host, wanted)
    if (found.account && !found.shadow && wanted.password !== undefined && wanted.state === 'present') {
      throw new MusterError(`cannot read the password of ${wanted.name}`, { hint: 'The task needs become: true.' })
    }
    if (found.key && !found.key.hasPrivateHalf && !wanted.force && wanted.state === 'present') {
      const message = `the private key ${found.key.file} is missing, and none is made, since that would overwrite the rest of the pair`
      host.warn(message, 'Add force: true to replace it, or choose another ssh_key_file.')
    }
    return { ...found, check: host.check }
  },

  writes: (_, { account }) => (account ? undefined : 'anything'),

  decide(wanted, found) {
    const { name, state, append, move_home, system, create_home } = wanted
    if (state === 'absent') return removal(wanted, found)
    // In check mode, the groups of a new user may be those that an earlier task only pretended to add.
    if (found.check && !found.account) return { changes: [], fields: { changed: true } }
    const changes = accountChanges(wanted, found)
    if (wanted.generate_ssh_key && (!found.key || wanted.force)) changes.push(generateKey(wanted))
    const describe = async (host: Host) => described(wanted, await observeUser(host, wanted))
    const describesAtOnce = changes.length === 0
    if (!describesAtOnce) changes.push(describe)
    if (!found.account) changes.unshift(accountCreation(addUser(wanted, found), describesAtOnce ? describe : undefined))
    const password = wanted.password === undefined ? undefined : 'NOT_LOGGING_PASSWORD'
    const echoed = found.account ? { append, move_home } : { system, create_home }
    return { changes, fields: { name, state, password, ...echoed, ...described(wanted, found) } }
  },
})
