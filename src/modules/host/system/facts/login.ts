import { sh } from '../../../../connection/script.ts'
import { pairsOf, wordsOf } from '../../shared/program-output.ts'
import { has } from '../../shared/survey.ts'
import type { Collector } from './collector.ts'

export const login: Collector = {
  subsets: ['user', 'user_id', 'user_uid', 'user_gid', 'user_gecos', 'user_dir', 'user_shell'].concat([
    'real_user_id',
    'effective_user_id',
    'effective_group_ids',
  ]),
  minimal: true,
  files: ['/proc/self/status'],
  probes: () => ({ login: sh`if ${has('getent')}; then getent passwd "\${LOGNAME:-$(id -u)}"; else id -P; fi` }),
  read(seen) {
    const entry = seen.output('login').trim().split(':')
    const [name, , uid, gid] = entry
    if (!name) return {}
    // BSD has three more columns in the middle.
    const [gecos, home, shell] = entry.slice(-3)
    const status = pairsOf(seen.file('/proc/self/status') ?? '', ':')
    const [realUser = uid, effectiveUser = uid] = wordsOf(status.get('Uid') ?? '')
    const [realGroup = gid, effectiveGroup = gid] = wordsOf(status.get('Gid') ?? '')
    return {
      user_id: name,
      user_uid: Number(uid),
      user_gid: Number(gid),
      user_gecos: gecos,
      user_dir: home,
      user_shell: shell,
      real_user_id: Number(realUser),
      effective_user_id: Number(effectiveUser),
      real_group_id: Number(realGroup),
      effective_group_id: Number(effectiveGroup),
    }
  },
}
