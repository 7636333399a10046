import { lines, sh } from '../../../connection/script.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { pairsOf, rowsOf } from '../shared/program-output.ts'
import { needs, PLAIN_LANGUAGE, SYSTEM_PATH, survey } from '../shared/survey.ts'
import { ruleWords, settingCommands, ufwParams } from './firewall/ufw-commands.ts'

const RULE_FILES = ['/etc/ufw/user.rules', '/etc/ufw/user6.rules']
const STATUS = sh`ufw status verbose`

/** ufw writes each rule as one such comment, and a dry run prints the files that it would write. */
const rulesIn = (text: string) => rowsOf(text).filter((row) => row.startsWith('### tuple ###'))

function run(words: readonly string[]): Change {
  return async (host) => {
    const output = await host.output(lines([SYSTEM_PATH, sh`ufw ${words} >/dev/null && ${STATUS}`]), { foreign: true })
    return { msg: output.trimEnd() }
  }
}

/** A dry run leaves out the family of addresses that the rule is not for. */
function ruleChanges(rules: readonly string[], dryRun: string): boolean {
  const isSix = (rule: string) => /\s[\da-f]*:[\da-f]*:\S*\s/.test(rule)
  const files = dryRun.split(/^\*filter$/m).slice(1)
  return files.some((file) => {
    const current = rules.filter((rule) => isSix(rule) === file.includes(':ufw6-'))
    return String(rulesIn(file)) !== String(current)
  })
}

export const ufw = hostModule({
  name: 'ufw',
  collections: ['community.general'],
  summary: 'Set the rules, policies and state of the ufw firewall.',
  notes: ['A task with both a rule and `state: enabled` adds the rule first.'],
  params: ufwParams,

  async observe(host, args) {
    if (!args.state && !args.default && !args.rule && !args.logging) {
      throw new ParameterError('rule', 'one of the following is required: state, default, rule, logging')
    }
    // Where a rule goes has no bearing on whether it is new.
    const words = args.rule && ruleWords({ ...args, insert: undefined }, 0)
    const found = await survey(host, {
      program: needs('ufw'),
      status: sh`${PLAIN_LANGUAGE}; ${STATUS} || exit`,
      settings: sh`cat /etc/default/ufw /etc/ufw/ufw.conf`,
      rules: sh`cat ${RULE_FILES}`,
      dryRun: words && sh`ufw --dry-run ${words} || exit`,
    })
    const settings = pairsOf(found.settings.text.replaceAll('"', ''))
    return { status: found.status.text, settings, rules: rulesIn(found.rules.text), dryRun: found.dryRun.text }
  },

  decide(args, { status, settings, rules, dryRun }) {
    const { before, after } = settingCommands(args, settings, status.startsWith('Status: active'))
    const needed = args.rule && (args.state === 'reset' || ruleChanges(rules, dryRun))
    const commands = [...before, ...(needed ? [ruleWords(args, rules.length)] : []), ...after]
    const spelt = commands.map((words) => `ufw ${words.join(' ')}`)
    return {
      changes: commands.map(run),
      fields: { commands: spelt, msg: status.trimEnd() },
      differences: spelt.map((note) => ({ note })),
    }
  },
})
