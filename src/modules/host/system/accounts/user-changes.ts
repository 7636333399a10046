import { hostPath, option, type Script, sh, type Word } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Change } from '../../../sdk/host-module.ts'
import { type Account, accountChange, type Group, loginDefault } from './accounts.ts'
import type { WantedUser } from './user-params.ts'
import type { Shadow, UserState } from './user-state.ts'

const DAY = 86_400

/** The value, if it is wanted and is not there yet. */
const differing = <T>(wanted: T | undefined, found: T | undefined) => (wanted === found ? undefined : wanted)

function groupCalled(name: string, { groups }: UserState): Group {
  const group = groups.find((each) => each.name === name || String(each.gid) === name)
  if (group) return group
  throw new MusterError(`Group ${name} does not exist`, { hint: 'Add it with the group module first.' })
}

export function addUser(wanted: WantedUser, found: UserState): Script {
  const { name, group, groups = [], home, create_home, skeleton, umask } = wanted
  for (const each of group === undefined ? groups : [group, ...groups]) groupCalled(each, found)
  // useradd would fail to make a group of the user's name that is already there.
  const namesakeExists = found.groups.some((each) => each.name === name)
  const flags: Word = [
    [option('-u', wanted.uid), wanted.uid !== undefined && wanted.non_unique && '-o'],
    group === undefined ? namesakeExists && '-N' : ['-g', group],
    groups.length > 0 && ['-G', groups.join(',')],
    [option('-c', wanted.comment), option('-s', found.shell), option('-Z', wanted.seuser), wanted.system && '-r'],
    home !== undefined && ['-d', found.home.path],
    create_home ? ['-m', option('-k', skeleton && hostPath(skeleton)), loginDefault('UMASK', umask)] : '-M',
    [loginDefault('UID_MIN', wanted.uid_min), loginDefault('UID_MAX', wanted.uid_max)],
  ]
  const parent = create_home && home !== undefined && sh`mkdir -p "$(dirname ${found.home.path})" &&`
  return sh`${parent} useradd ${flags} ${name}`
}

function membershipFlags({ name, groups, append }: WantedUser, found: UserState): Word {
  if (groups === undefined) return false
  const wanted = new Set(groups.map((each) => groupCalled(each, found).name))
  const current = new Set(found.groups.filter(({ members }) => members.includes(name)).map((group) => group.name))
  const missing = [...wanted].filter((each) => !current.has(each))
  if (append) return missing.length > 0 && ['-a', '-G', missing.join(',')]
  return (missing.length > 0 || current.size > wanted.size) && ['-G', [...wanted].join(',')]
}

export function modifyUser(wanted: WantedUser, found: UserState, account: Account): Script | undefined {
  const uid = differing(wanted.uid, account.uid)
  const home = differing(found.home.path, account.home)
  const gid = wanted.group === undefined ? undefined : groupCalled(wanted.group, found).gid
  const flags = sh`${[
    uid !== undefined && ['-u', uid, wanted.non_unique && '-o'],
    option('-g', differing(gid, account.gid)),
    membershipFlags(wanted, found),
    option('-c', differing(wanted.comment, account.comment)),
    home !== undefined && ['-d', home, wanted.move_home && '-m'],
    option('-s', differing(found.shell, account.shell)),
  ]}`
  return flags.text ? sh`usermod ${flags} ${wanted.name}` : undefined
}

/** For a user who exists without one. */
export function makeHome({ name, skeleton = '/etc/skel', umask }: WantedUser, home: string): Script {
  return sh`if [ ! -e ${home} ]; then
  mask=${umask ?? sh`$(awk '$1 == "UMASK" { print $2 }' /etc/login.defs)`}
  mkdir -p ${home} && { [ ! -d ${hostPath(skeleton)} ] || cp -a ${hostPath(`${skeleton}/.`)} ${home}; } &&
    chmod "$(printf %o $((0777 & ~0\${mask:-22})))" ${home} && chown -hR "$(id -u ${name}):$(id -g ${name})" ${home}
fi`
}

function wantedHash({ password, password_lock, update_password }: WantedUser, shadow: Shadow | undefined) {
  const unlocked = (hash: string) => hash.replace(/^!+/, '')
  const given = shadow && update_password === 'on_create' ? undefined : password
  const isNew = given !== undefined && (!shadow || unlocked(given) !== unlocked(shadow.hash))
  const hash = isNew ? given : (shadow?.hash ?? '!')
  if (password_lock) return hash.startsWith('!') ? hash : `!${hash}`
  // Unlocking an account that has no password would let anyone in.
  return password_lock === false ? unlocked(hash) || hash : hash
}

/** `shadow` is missing for a user who is about to be added. */
export function passwordChanges(wanted: WantedUser, shadow: Shadow | undefined): Change[] {
  const { name, expires } = wanted
  const hash = differing(wantedHash(wanted, shadow), shadow?.hash ?? '!')
  if (hash !== undefined && /[:\n]/.test(hash)) {
    throw new MusterError('the password is not a hash', { hint: "Make one with the filter password_hash('sha512')." })
  }
  const expiryDay = expires === undefined ? undefined : Math.max(-1, Math.floor(expires / DAY))
  const ageing = sh`${[
    option('-m', differing(wanted.password_expire_min, shadow?.min)),
    option('-M', differing(wanted.password_expire_max, shadow?.max)),
    option('-W', differing(wanted.password_expire_warn, shadow?.warn)),
    option('-I', differing(wanted.password_expire_account_disable, shadow?.inactive)),
    option('-E', differing(expiryDay, shadow?.expires)),
  ]}`
  return [
    ...(hash === undefined ? [] : [accountChange(sh`chpasswd -e`, `${name}:${hash}\n`)]),
    ...(ageing.text ? [accountChange(sh`chage ${ageing} ${name}`)] : []),
  ]
}
