import { hostPath, sh } from '../../../../connection/script.ts'
import type { Host } from '../../../sdk/host.ts'
import { rowsOf } from '../../shared/program-output.ts'
import { survey } from '../../shared/survey.ts'
import { type Account, findAccount, findGroup, type Group, parseAccount, parseGroup } from './accounts.ts'
import { KEY_EXISTS, keyPath } from './ssh-key.ts'
import type { WantedUser } from './user-params.ts'

/** Periods are in days, and -1 where none is set. */
export interface Shadow {
  readonly hash: string
  readonly min: number
  readonly max: number
  readonly warn: number
  readonly inactive: number
  readonly expires: number
}

interface UserKey {
  readonly file: string
  readonly publicKey: string
  readonly fingerprint: string
  readonly hasPrivateHalf: boolean
}

export interface UserState {
  readonly account?: Account | undefined
  readonly shadow?: Shadow | undefined
  /** Those that the task names, the user's namesake, and those that the user is in. */
  readonly groups: readonly Group[]
  /** The home that is wanted, else the one that the user has. */
  readonly home: { readonly path: string; readonly exists: boolean }
  /** The one that is wanted, with `~` and `$VAR` expanded. */
  readonly shell?: string | undefined
  readonly key?: UserKey | undefined
}

function parseShadow(row: string): Shadow | undefined {
  const [name, hash = '', , ...periods] = row.trim().split(':')
  const [min = -1, max = -1, warn = -1, inactive = -1, expires = -1] = periods.map((days) => Number(days || -1))
  return name ? { hash, min, max, warn, inactive, expires } : undefined
}

const touchesShadow = (wanted: WantedUser) =>
  Object.entries(wanted).some(([name, value]) => /^(password|expires)/.test(name) && value !== undefined)

export async function observeUser(host: Host, wanted: WantedUser): Promise<UserState> {
  const { name, group, groups, home, shell } = wanted
  const found = await survey(host, {
    account: sh`entry=$(${findAccount(name)}); printf %s "$entry"`,
    shadow: touchesShadow(wanted) && sh`getent shadow -- ${name}`,
    named: sh`${findGroup(name)} ${group} ${groups}`,
    all: groups && sh`getent group`,
    home: sh`home=\${entry%:*}; home=${home === undefined ? sh`\${home##*:}` : hostPath(home)}
printf %s "$home"; [ -e "$home" ]`,
    shell: shell !== undefined && sh`printf %s ${hostPath(shell)}`,
    key:
      wanted.generate_ssh_key &&
      sh`key=${keyPath(wanted)}; ${KEY_EXISTS} && {
echo "$key"; [ -e "$key" ] && ssh-keygen -l -f "$key" || echo; cat "$key.pub"; [ -e "$key" ]; }`,
  })
  const [file, fingerprint = '', publicKey = ''] = found.key.text.split('\n')
  return {
    account: parseAccount(found.account.text),
    shadow: parseShadow(found.shadow.text),
    groups: rowsOf(found.named.text + found.all.text).flatMap((row) => parseGroup(row) ?? []),
    home: { path: found.home.text, exists: found.home.ok },
    shell: shell && found.shell.text,
    key: file ? { file, fingerprint, publicKey, hasPrivateHalf: found.key.ok } : undefined,
  }
}
