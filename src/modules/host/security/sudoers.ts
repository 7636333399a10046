import { sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, path } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { refuseDirectory } from '../files/edit.ts'
import { quietly } from '../shared/decisions.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { has, needs, survey } from '../shared/survey.ts'
import { ensureAbsent, ensureContent } from '../shared/write-file.ts'
import { matching, missing, partOfLine } from './parameters.ts'

const params = {
  name: matching(/^(?!\.\.?$)[^/]+$/, "a file's name, without a /")
    .required()
    .describe('The name of the file. sudo skips one with a dot in it.'),
  state: oneOf('present', 'absent').default('present'),
  user: partOfLine(),
  group: partOfLine(),
  commands: listOf(partOfLine()).describe('Each with its full path, or `ALL`.'),
  host: partOfLine().default('ALL'),
  runas: partOfLine(),
  nopassword: boolean().default(true),
  noexec: boolean().default(false).describe('Keep the commands from starting others.'),
  setenv: boolean().default(false).describe('Let the user keep their environment.'),
  sudoers_path: path().default('/etc/sudoers.d'),
  validation: oneOf('detect', 'required', 'absent')
    .default('detect')
    .describe('Whether `visudo` checks the rule: if the host has it, always, or never.'),
}
type Wanted = Arguments<typeof params>

function ruleOf(wanted: Wanted): string {
  const { user, group, host, runas, noexec, nopassword, setenv } = wanted
  const commands = wanted.commands?.filter(Boolean) ?? []
  atMostOne(wanted, 'user', 'group')
  if (!user && !group) throw missing('user', 'to say whom the rule is for, or else group')
  if (commands.length === 0) throw missing('commands', 'with state: present')
  const tags = [runas && `(${runas})`, noexec && 'NOEXEC:', nopassword && 'NOPASSWD:', setenv && 'SETENV:']
  return `${user ?? `%${group}`} ${host || 'ALL'}=${tags.filter(Boolean).join('')} ${commands.join(', ')}\n`
}

/** What visudo has against the rule, if anything. It gets a file, since that of sudo-rs does not read its input. */
async function objectionTo(host: Host, rule: string, required: boolean): Promise<string | undefined> {
  const { verdict } = await survey(host, {
    program: required && needs('visudo', 'Install sudo in an earlier task, or set validation: detect.'),
    verdict: sh`if ${has('visudo')}; then (
draft=$(mktemp -d 2>&1) || { echo "$draft"; exit 1; }; trap 'rm -rf -- "$draft"' EXIT
cd "$draft" && printf %s ${rule} >rule && visudo -c -f rule 2>&1 </dev/null
); fi`,
  })
  return verdict.ok ? undefined : verdict.text
}

export const sudoers = hostModule({
  name: 'sudoers',
  collections: ['community.general'],
  summary: 'Let a user or a group run commands through sudo, by a file in /etc/sudoers.d.',
  notes: ['The rule is checked first, in check mode too, and the file is replaced in one step.'],
  params,

  async observe(host, wanted) {
    const { name, state, sudoers_path, validation } = wanted
    const rule = state === 'present' ? ruleOf(wanted) : undefined
    if (rule && /\.|~$/.test(name)) {
      host.warn(`sudo skips the file ${name} in a folder that it includes`, 'Choose a name with no dot and no last ~.')
    }
    const [file, objection] = await Promise.all([
      observeFile(host, `${sudoers_path.replace(/\/$/, '')}/${name}`),
      rule && validation !== 'absent' ? objectionTo(host, rule, validation === 'required') : undefined,
    ])
    return { file, rule, objection }
  },

  decide(_wanted, { file, rule, objection }) {
    refuseDirectory(file)
    if (rule === undefined) return ensureAbsent(file)
    if (objection !== undefined && textOf(file) !== rule) {
      const message = `visudo failed to validate the rule:\n${objection.trimEnd()}`
      throw new TaskFailure(message, { stdout: '', stderr: objection }, { hint: `${file.path} was left as it was.` })
    }
    return quietly(ensureContent(file, rule, { mode: 0o440 }))
  },
})
