import { sh, type Word } from '../../../../connection/script.ts'
import { hostModule } from '../../../sdk/host-module.ts'
import { type Arguments, oneOf } from '../../../sdk/params.ts'
import { rowsOf, wordsOf } from '../../shared/program-output.ts'
import { survey } from '../../shared/survey.ts'
import { runCommands } from '../commands.ts'
import { matching, missing, partOfLine } from '../parameters.ts'
import * as store from './semanage.ts'

const params = {
  login: matching(/^.+$/, 'one line').required().describe('A user, a `%group`, or `__default__`.'),
  seuser: partOfLine(),
  selevel: partOfLine().default('s0').aliases('serange'),
  state: oneOf('present', 'absent').default('present'),
  reload: store.reloadParam,
  ignore_selinux_state: store.ignoreStateParam,
}

function editFor({ login, seuser, selevel, state }: Arguments<typeof params>, listing: string): Word[] | undefined {
  const row = rowsOf(listing).find((each) => each.startsWith(`${login} `))
  if (state === 'absent') return row ? ['--delete'] : undefined
  if (!seuser) throw missing('seuser', 'with state: present')
  const wantedLevel = selevel || 's0'
  // A policy without levels lists none.
  const [user, level = wantedLevel] = wordsOf(row?.slice(login.length) ?? '')
  if (user === seuser && level === wantedLevel) return undefined
  return [row ? '--modify' : '--add', '--seuser', seuser, '--range', wantedLevel]
}

export const selogin = hostModule({
  name: 'selogin',
  collections: ['community.general'],
  summary: 'Map a login to an SELinux user.',
  notes: ['It needs `semanage` on the host.'],
  testedOnDecisionsOnly: true,
  params,

  async observe(host, wanted) {
    const logins = store.whereEnabled(store.listRecords('login'), wanted)
    const answers = await survey(host, { mode: store.ASK_MODE, logins })
    return { mode: store.modeOf(answers.mode), logins: answers.logins.text }
  },

  decide(wanted, { mode, logins }) {
    const { login, seuser = null, selevel, state, reload } = wanted
    store.requireEnabled(mode, wanted)
    const edit = editFor(wanted, logins)
    const commands = edit ? [sh`semanage login ${store.noReload(reload, mode)} ${edit} -- ${login}`] : []
    return runCommands(commands, { login, seuser, serange: selevel, state })
  },
})
