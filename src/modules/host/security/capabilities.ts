import { hostPath, lines, resolvedPath, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { failureOf } from '../../sdk/host.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, oneOf, path } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { wordsOf } from '../shared/program-output.ts'
import { needs, PLAIN_LANGUAGE, SYSTEM_PATH, survey } from '../shared/survey.ts'
import { matching } from './parameters.ts'

const params = {
  path: path().required().aliases('key'),
  capability: matching(/^[\w=][\w,=+\s-]*$/, 'a capability such as cap_net_raw=ep')
    .required()
    .aliases('cap')
    .describe('As `setcap` takes it, such as `cap_net_bind_service=+ep`. To remove one, its name is enough.'),
  state: oneOf('present', 'absent').default('present'),
}
type Wanted = Arguments<typeof params>

/** Clauses for setcap that, put after those of the file, replace its flags for the named capabilities and no others. */
function overrides({ capability, state }: Wanted): string {
  const clauses = wordsOf(capability)
  const cleared = clauses.map((clause) => clause.replace(/([=+-].*)?$/, '='))
  if (state === 'absent') return cleared.join(' ')
  const bare = clauses.find((clause) => !/[=+-]/.test(clause))
  if (bare) throw new ParameterError('capability', `${bare} needs an operator and flags`, `Write ${bare}=ep, for one.`)
  return [...cleared, ...clauses].join(' ')
}

const ADVICE = 'Install libcap2-bin or libcap in an earlier task.'

function set(wanted: Wanted, clauses: string): Change {
  return async (host) => {
    const completed = await host.run(
      lines([SYSTEM_PATH, PLAIN_LANGUAGE, sh`setcap ${clauses} ${hostPath(wanted.path)}`]),
    )
    if (completed.status === 0) return { stdout: completed.stdout.toString() }
    const said = completed.stderr.toString().trim()
    const reason = /^usage:/m.test(said) ? `setcap does not know ${wanted.capability}. See capabilities(7).` : said
    const explained = /^Invalid file/m.test(said)
      ? `${reason}\nEither all of a file's capabilities have the flag e, or none.`
      : reason
    throw failureOf(completed, `unable to set capabilities of ${wanted.path}: ${explained}`)
  }
}

export const capabilities = hostModule({
  name: 'capabilities',
  collections: ['community.general'],
  summary: "Give a program one of Linux's capabilities, or take it away.",
  notes: ['Capabilities are compared by meaning, so `+ep`, `=ep` and `=+pe` all change nothing on a second run.'],
  params,

  async observe(host, wanted) {
    const { regular, link, current, same } = await survey(host, {
      programs: lines([needs('getcap', ADVICE), needs('setcap', ADVICE)]),
      regular: sh`file=${hostPath(wanted.path)}; [ -f "$file" ]`,
      link: sh`[ -h "$file" ] && ${resolvedPath(sh`"$file"`)}`,
      // Older versions put a lone `=` after the name, which is a clause too.
      current: sh`listed=$(getcap "$file"); clauses=\${listed#"$file"}; printf %s "$clauses"`,
      same: sh`setcap -q -v "$clauses "${overrides(wanted)} "$file"`,
    })
    if (link.ok) {
      const hint = `Give the file that it leads to: ${link.text.trim()}`
      throw new MusterError(`${wanted.path} is a symbolic link, which can have no capabilities`, { hint })
    }
    if (!regular.ok) throw new MusterError(`there is no file ${wanted.path}`)
    return { current: current.text.trim(), same: same.ok }
  },

  decide(wanted, { current, same }) {
    const { state, capability } = wanted
    if (same) return unchanged({ state })
    return {
      changes: [set(wanted, `${current} ${overrides(wanted)}`)],
      fields: { state, msg: 'capabilities changed' },
      differences: [{ note: `${wanted.path} has ${current || 'no capabilities'}; ${capability} becomes ${state}` }],
    }
  },
})
