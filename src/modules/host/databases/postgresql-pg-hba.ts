import { hostPath, sh } from '../../../connection/script.ts'
import { entryOf } from '../../../core/entry-of.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, path, record, refused } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { combine, quietly } from '../shared/decisions.ts'
import { attributeParams, ensureAttributes } from '../shared/file-attributes.ts'
import { type FoundPath, observeFile, textOf } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { backupParam, ensureContent } from '../shared/write-file.ts'
import { COLLECTIONS } from './postgresql/client.ts'
import { isSame, keyOf, type Line, maskOptions, parseFile, type Rule, sorted } from './postgresql/hba/file.ts'
import { RULE_DEFAULTS, ruleParams, type WantedRule, wantedRules } from './postgresql/hba/wanted.ts'

const params = {
  dest: path().required(),
  ...ruleParams,
  rules: listOf(record(ruleParams)).describe('Several rules at once.'),
  rules_behavior: oneOf('conflict', 'combine')
    .default('conflict')
    .describe("With `combine`, the task's own `contype`, `users` and so on are the defaults for `rules`."),
  overwrite: boolean().default(false).describe("Leave only the task's rules in the file."),
  sort_rules: boolean()
    .default(true)
    .describe('When the file changes, put comments first, then the rules from the most particular, then includes.'),
  create: boolean().default(false),
  backup: backupParam,
  backup_file: path().describe('Where the backup goes instead.'),
  keep_comments_at_rules: boolean().describe("Makes no difference: a rule's comment stays on its line."),
  order: refused('Set sort_rules: false, and give the rules in their order.', 'sdu'),
  ...attributeParams,
}
type Wanted = Arguments<typeof params>

function rulesOf(wanted: Wanted): WantedRule[] {
  const { rules, rules_behavior } = wanted
  if (!rules?.length) return wanted.contype ? wantedRules(wanted) : []
  const isSet = ([name, value]: [string, unknown]) =>
    name in ruleParams && value !== undefined && value !== entryOf(RULE_DEFAULTS, name)
  const [beside] = Object.entries(wanted).find(isSet) ?? []
  if (beside && rules_behavior === 'conflict') {
    const hint = 'Move it into each rule, or set rules_behavior: combine.'
    throw new ParameterError(beside, `parameters are mutually exclusive: rules|${beside}`, hint)
  }
  const given = (rule: object) => Object.fromEntries(Object.entries(rule).filter(([, value]) => value !== undefined))
  return rules.flatMap((rule) => wantedRules({ ...wanted, ...given(rule) }))
}

function edit(found: readonly Line[], rules: readonly WantedRule[]) {
  let lines = [...found]
  const msgs: string[] = []
  for (const wanted of rules) {
    const hasKey = ({ rule }: Line) => rule !== undefined && keyOf(rule) === keyOf(wanted.rule)
    const [first, ...twins] = lines.filter(hasKey)
    const kept = isSame(first?.rule, wanted.rule) ? first : wanted
    if (wanted.present ? kept === first && twins.length === 0 : !first) continue
    msgs.push(`${!wanted.present ? 'Removing' : first ? 'Updating' : 'Adding'} rule ${wanted.text}`)
    const replacement = (line: Line) => (line === first && wanted.present && kept ? [kept] : [])
    lines = first ? lines.flatMap((line) => (hasKey(line) ? replacement(line) : line)) : [...lines, wanted]
  }
  return { lines, msgs }
}

/** With `overwrite`, a file that cannot be read has no rules worth keeping. */
function readLines({ overwrite }: Wanted, found: FoundPath): Line[] | undefined {
  try {
    return parseFile(textOf(found), found.path)
  } catch (error) {
    if (overwrite) return undefined
    throw error
  }
}

const rulesIn = (lines: readonly Line[]) => lines.flatMap(({ rule }) => rule ?? [])

function outcomeOf(wanted: Wanted, found: FoundPath) {
  const before = readLines(wanted, found)
  const { lines: edited, msgs } = edit(wanted.overwrite ? [] : (before ?? []), rulesOf(wanted))
  const lines = wanted.sort_rules ? sorted(edited) : edited
  const [old, now] = [rulesIn(before ?? []), rulesIn(lines)]
  const hasIncludes = before?.some(({ text, rule }) => !rule && /^\s*[^\s#]/.test(text))
  const hasThoseRules = !hasIncludes && old.length === now.length && old.every((rule, at) => isSame(rule, now[at]))
  const isDone = wanted.overwrite ? hasThoseRules : msgs.length === 0
  if (before && isDone) return { lines: before, msgs: [] }
  return { lines, msgs: [...(wanted.overwrite ? [] : msgs), 'Changed'] }
}

const describeRule = ({ source, options, ...rest }: Rule) => ({
  ...rest,
  src: source?.text,
  options: options.join(' ') || undefined,
})

const copyAside =
  (found: FoundPath, backup_file: string): Change =>
  async (host) => {
    await host.output(sh`cp -p -- ${literalPath(found.realPath)} ${hostPath(backup_file)}`)
    return { backup_file }
  }

export const postgresqlPgHba = hostModule({
  name: 'postgresql_pg_hba',
  collections: COLLECTIONS,
  summary: "Add, change or remove rules in PostgreSQL's pg_hba.conf.",
  notes: [
    'It does not reload the server. Notify a handler for that.',
    'The file keeps its mode, where Ansible makes it 0600. A backup lies beside it, unless `backup_file` names a place.',
  ],
  params,

  async observe(host, { dest, create }) {
    const found = await observeFile(host, dest)
    if (!found.status && !create) {
      throw new ParameterError('dest', `${found.path} does not exist`, 'Check the path, or add create: true.')
    }
    maskOptions(textOf(found))
    return found
  },

  decide(wanted, found) {
    const { lines, msgs } = outcomeOf(wanted, found)
    const newline = textOf(found).includes('\r\n') ? '\r\n' : '\n'
    const text = lines.map((line) => line.text + newline).join('')
    const fields = { msgs, pg_hba: rulesIn(lines).map(describeRule), pg_hba_string: text }
    if (found.status && msgs.length === 0) return { ...quietly(ensureAttributes(found, wanted)), fields }
    const backsUp = wanted.backup && found.status !== undefined
    const write = ensureContent(found, text, { ...wanted, backup: backsUp && !wanted.backup_file })
    const report: Change = async () => ({ msgs: [...msgs, ...(backsUp ? ['Creating Backup'] : []), 'Writing'] })
    return combine(
      { changes: backsUp && wanted.backup_file ? [copyAside(found, wanted.backup_file)] : [] },
      quietly(write, 'backup_file'),
      { changes: [report], fields },
    )
  },
})
