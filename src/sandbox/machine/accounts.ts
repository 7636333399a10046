// Who may log in to a machine, and as what. Both are read from its own files, so a play can change them.
import type { MachineKind } from './kind.ts'
import type { Namespaces } from './namespaces.ts'
import { runScript } from './run-script.ts'
import { MACHINE_PATH } from './shims.ts'

export interface Account {
  readonly name: string
  readonly uid: string
  readonly gid: string
  readonly home: string
  readonly shell: string
  readonly authorizedKeys: readonly string[]
}

const ADD_LOGIN_USERS = `
id=$1
shift
[ -x /bin/bash ] && shell=/bin/bash || shell=/bin/sh
for user; do
  ! grep -q "^$user:" /etc/passwd || continue
  echo "$user:x:$id:$id::/home/$user:$shell" >> /etc/passwd
  echo "$user:*:19000:0:99999:7:::" >> /etc/shadow
  echo "$user:x:$id:" >> /etc/group
  cp -R /etc/skel "/home/$user"
  chown -R "$id:$id" "/home/$user"
  [ "$id" = 0 ] || id=$((id + 1))
done
`

const AUTHORIZE = `
key=$1
shift
umask 077
for user; do
  home=$(getent passwd "$user" | cut -d: -f6)
  mkdir -p "$home/.ssh"
  printf '%s\\n' "$key" >> "$home/.ssh/authorized_keys"
  chown -R "$user:" "$home/.ssh"
done
`

const READ_ACCOUNT = `
entry=$(getent passwd -- "$1") || exit 0
echo "$entry"
cat "$(echo "$entry" | cut -d: -f6)/.ssh/authorized_keys" 2> /dev/null || :
`

export const addLoginUsers = (machine: Namespaces, kind: MachineKind, users: readonly string[]) =>
  runScript(machine, ADD_LOGIN_USERS, [kind === 'full' ? '1000' : '0', ...users])

export const authorizeKey = (machine: Namespaces, users: readonly string[], key: string) =>
  runScript(machine, AUTHORIZE, [key.trim(), ...users])

export async function readAccount(machine: Namespaces, user: string): Promise<Account | undefined> {
  const [entry = '', ...authorizedKeys] = (await runScript(machine, READ_ACCOUNT, [user])).split('\n')
  const [name, , uid = '', gid = '', , home = '/', shell] = entry.split(':')
  return name === user ? { name, uid, gid, home, shell: shell || '/bin/sh', authorizedKeys } : undefined
}

/** The command that runs `command` as a login does: as that user, in its home, with a fresh environment. */
export function asAccount(account: Account, kind: MachineKind, variables: Record<string, string>, command: string[]) {
  const { name, uid, gid, home, shell } = account
  const all = { LANG: 'C.UTF-8', ...variables, PATH: MACHINE_PATH, HOME: home, USER: name, LOGNAME: name, SHELL: shell }
  const identity = kind === 'full' ? ['setpriv', '--reuid', uid, '--regid', gid, '--init-groups'] : []
  const environment = ['env', '-i', ...Object.entries(all).map((pair) => pair.join('='))]
  return [...identity, ...environment, 'sh', '-c', 'cd 2> /dev/null; exec "$@"', 'sh', ...command]
}
