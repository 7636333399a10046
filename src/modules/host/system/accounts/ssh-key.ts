import { hostPath, option, type Script, sh } from '../../../../connection/script.ts'
import type { Change } from '../../../sdk/host-module.ts'
import { cheaply } from '../../shared/decisions.ts'
import { findAccount } from './accounts.ts'
import type { WantedUser } from './user-params.ts'

/** Where the user's key belongs, given the home in `$home`. */
export function keyPath({ ssh_key_file, ssh_key_type }: WantedUser): Script {
  const file = ssh_key_file ?? `.ssh/id_${ssh_key_type}`
  return /^[/~$]/.test(file) ? hostPath(file) : sh`"$home"${hostPath(`/${file}`)}`
}

/** Whether either half of `$key` is there, if only as a link to a disk that is not mounted. */
export const KEY_EXISTS = sh`{ [ -e "$key" ] || [ -L "$key" ] || [ -e "$key.pub" ] || [ -L "$key.pub" ]; }`

export function generateKey(wanted: WantedUser): Change {
  const { name, ssh_key_type, ssh_key_bits, ssh_key_comment, ssh_key_passphrase } = wanted
  // Without a terminal, ssh-keygen reads the passphrase from stdin, which keeps it off the command line.
  const keygen = ssh_key_passphrase ? sh`DISPLAY= SSH_ASKPASS_REQUIRE=never setsid -w ssh-keygen` : sh`ssh-keygen -N ''`
  // A new account may take over a home, and its keys, that could not be looked at before the account was made.
  const keepOld = !wanted.force && sh`if ${KEY_EXISTS}; then exit 0; fi`
  const script = sh`set -e
entry=$(${findAccount(name)}); home=\${entry%:*}; home=\${home##*:}; key=${keyPath(wanted)}
${keepOld}
owner=$(id -u ${name}):$(id -g ${name})
[ -d "$home" ] || { echo "cannot make an SSH key: the home $home does not exist" >&2; exit 1; }
[ -d "\${key%/*}" ] || { mkdir -m 700 "\${key%/*}"; chown "$owner" "\${key%/*}"; }
draft=$(mktemp -d "\${key%/*}/.muster.XXXXXX"); trap 'rm -rf "$draft"' EXIT
${keygen} -q -t ${ssh_key_type} ${option('-b', ssh_key_bits || undefined)} -f "$draft/key" \
  -C ${ssh_key_comment ?? sh`"ansible-generated on $(uname -n)"`}
chown "$owner" "$draft/key" "$draft/key.pub"
mv -f "$draft/key.pub" "$key.pub"; mv -f "$draft/key" "$key"`
  return cheaply(script, ssh_key_passphrase && `${ssh_key_passphrase}\n`.repeat(2))
}
