import { sh } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import { hostModule } from '../../../sdk/host-module.ts'
import { boolean } from '../../../sdk/params.ts'
import { pairsOf, rowsOf, wordsOf } from '../../shared/program-output.ts'
import { PLAIN_LANGUAGE, survey } from '../../shared/survey.ts'
import { runCommands } from '../commands.ts'
import { ASK_MODE, identifier, ignoreStateParam, modeOf, requireEnabled } from './semanage.ts'

interface Store {
  /** Lines of an old name and the one that took its place. */
  readonly renamed: string
  /** What `semanage boolean --list` prints, where the host has it. */
  readonly listed: string
  /** The store's own file of the booleans that were ever set for good. */
  readonly local: string
}

/** The value after the next boot, or `undefined` if that cannot be told. */
function storedValue(given: string, { renamed, listed, local }: Store): boolean | undefined {
  const name =
    rowsOf(renamed)
      .map(wordsOf)
      .find(([old]) => old === given)?.[1] ?? given
  const row = rowsOf(listed).find((each) => wordsOf(each)[0] === name) ?? ''
  const value = /\(\s*\w+\s*,\s*(on|off)\s*\)/.exec(row)?.[1] ?? pairsOf(local).get(name)
  return value === undefined ? undefined : ['on', '1', 'true'].includes(value)
}

const FIND_POLICY = sh`policy=$(sed -n 's/^[[:space:]]*SELINUXTYPE=\([[:alnum:]_.-]*\).*/\1/p' /etc/selinux/config)`

export const seboolean = hostModule({
  name: 'seboolean',
  collections: ['ansible.posix'],
  summary: 'Turn an SELinux boolean on or off.',
  notes: [
    "Only `semanage` can tell a policy's defaults. Without it, `persistent` reports one change for a boolean that was never set.",
  ],
  testedOnDecisionsOnly: true,
  params: {
    name: identifier().required(),
    state: boolean().required(),
    persistent: boolean().default(false).describe('Keep the value after a reboot.'),
    ignore_selinux_state: ignoreStateParam,
  },

  async observe(host, { name, persistent }) {
    const { mode, running, renamed, listed, local } = await survey(host, {
      mode: ASK_MODE,
      running: sh`${PLAIN_LANGUAGE}; getsebool ${name}`,
      renamed: persistent && sh`${FIND_POLICY}; cat "/etc/selinux/$policy/booleans.subs_dist"`,
      listed: persistent && sh`semanage boolean --list --noheading`,
      local:
        persistent &&
        sh`cat "/etc/selinux/$policy/active/booleans.local" "/var/lib/selinux/$policy/active/booleans.local"`,
    })
    const store = { renamed: renamed.text, listed: listed.text, local: local.text }
    return { mode: modeOf(mode), running: running.text, store, check: host.check }
  },

  decide(wanted, { mode, running, store, check }) {
    const { name, state, persistent } = wanted
    requireEnabled(mode, wanted)
    const [, now] = /--> (on|off)/.exec(running) ?? []
    // In check mode, an earlier task may be the one that installs its module.
    if (mode !== 'disabled' && !now && !check) {
      throw new MusterError(`the SELinux boolean ${name} does not exist`, { hint: 'getsebool -a lists them.' })
    }
    const value = state ? 'on' : 'off'
    const fields = { name, state, persistent }
    if (persistent && storedValue(name, store) !== state) {
      const offline = sh`semanage boolean --modify --noreload ${`--${value}`} ${name}`
      return runCommands([mode === 'disabled' ? offline : sh`setsebool -P ${name} ${value}`], fields)
    }
    return runCommands(mode === 'disabled' || now === value ? [] : [sh`setsebool ${name} ${value}`], fields)
  },
})
