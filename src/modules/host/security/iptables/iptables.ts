import { option, type Script, sh, type Word } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Host } from '../../../sdk/host.ts'
import { hostModule } from '../../../sdk/host-module.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Answer, needs, survey } from '../../shared/survey.ts'
import { runCommands } from '../commands.ts'
import { missing, warnOfUnused } from '../parameters.ts'
import { type IptablesArguments, iptablesParams } from './params.ts'
import { type Family, ruleWords } from './rule.ts'

const PROGRAMS = { ipv4: 'iptables', ipv6: 'ip6tables' }

/** The status for a command line that iptables rejects. 1 says that something is not there, and more is trouble. */
const REJECTED = 2

interface Found {
  readonly family: Family
  /** The rules and the policy of the chain. It fails if there is no such chain. */
  readonly listing: Answer
  /** Succeeds if the rule is there. */
  readonly lookup: Answer
}

const familiesOf = ({ ip_version }: IptablesArguments): Family[] =>
  ip_version === 'both' ? ['ipv4', 'ipv6'] : [ip_version]

/** What a task is about. */
function subjectOf(args: IptablesArguments): 'flush' | 'policy' | 'chain' | 'rule' {
  if (args.flush && args.policy) throw new ParameterError('policy', 'parameters are mutually exclusive: flush|policy')
  if (args.flush) return 'flush'
  if (!args.chain) throw missing('chain', 'unless flush is true')
  if (args.policy) return 'policy'
  return ruleWords(args, 'ipv4').length > 0 ? 'rule' : 'chain'
}

const command = (args: IptablesArguments, family: Family, action: string, ...words: Word[]) =>
  sh`${PROGRAMS[family]} ${option('-w', args.wait)} -t ${args.table} ${action} ${args.chain} ${words}`

/** Counters are no part of what tells one rule from another. */
const onExistingRule = (args: IptablesArguments, family: Family, action: '-C' | '-D') =>
  command(args, family, action, ruleWords({ ...args, set_counters: undefined }, family))

/** A held lock or a lack of rights must not be taken for a missing rule. */
const ask = (question: Script) =>
  sh`said=$(${question} 2>&1); status=$?
[ $status -le ${REJECTED} ] || { printf '%s\n' "$said" >&2; exit $status; }; printf %s "$said"; (exit $status)`

async function observeFamily(host: Host, args: IptablesArguments, family: Family): Promise<Found> {
  const isRule = subjectOf(args) === 'rule'
  const { listing, lookup } = await survey(host, {
    program: needs(PROGRAMS[family], 'Install iptables in an earlier task.'),
    listing: (!isRule || args.chain_management) && ask(command(args, family, '-S')),
    lookup: isRule && ask(onExistingRule(args, family, '-C')),
  })
  return { family, listing, lookup }
}

function ruleCommands(args: IptablesArguments, { family, listing, lookup }: Found): Script[] {
  if (args.state === 'absent') {
    const [find, remove] = [onExistingRule(args, family, '-C'), onExistingRule(args, family, '-D')]
    return lookup.ok ? [sh`while ${find} 2>/dev/null; do ${remove} || exit; done`] : []
  }
  if (lookup.ok) return []
  const rule = ruleWords(args, family)
  const add =
    args.action === 'insert' ? command(args, family, '-I', args.rule_num, rule) : command(args, family, '-A', rule)
  // No chain is made for a rule that is about to be rejected.
  const lacksChain = args.chain_management && !listing.ok && lookup.status !== REJECTED
  return lacksChain ? [command(args, family, '-N'), add] : [add]
}

function commandsFor(args: IptablesArguments, found: Found, check: boolean): Script[] {
  const { family, listing } = found
  const subject = subjectOf(args)
  if (subject === 'rule') return ruleCommands(args, found)
  if (subject === 'chain') {
    const asWanted = listing.ok === (args.state === 'present')
    return asWanted || !args.chain_management ? [] : [command(args, family, listing.ok ? '-X' : '-N')]
  }
  // In check mode, an earlier task may be the one that makes the chain.
  if (!listing.ok && !(check && subject === 'flush')) {
    throw new MusterError(`the ${args.table} table of ${PROGRAMS[family]} has no chain ${args.chain}`)
  }
  if (subject === 'flush') return !listing.ok || /^-A /m.test(listing.text) ? [command(args, family, '-F')] : []
  const [, policy] = /^-P \S+ (\S+)/m.exec(listing.text) ?? []
  if (!policy) throw new ParameterError('policy', `only a built-in chain has a policy, and ${args.chain} is none`)
  return policy === args.policy ? [] : [command(args, family, '-P', args.policy)]
}

function warnOfIdleParameters(host: Host, args: IptablesArguments, found: readonly Found[]): void {
  const subject = subjectOf(args)
  if (args.action !== 'insert') warnOfUnused(host, args, ['rule_num'], 'without action: insert')
  if (args.jump !== 'TEE') warnOfUnused(host, args, ['gateway'], 'without jump: TEE')
  if (!args.match_set) warnOfUnused(host, args, ['match_set_flags'], 'without match_set')
  if ((subject === 'flush' || subject === 'policy') && ruleWords(args, 'ipv4').length > 0) {
    host.warn(`a task with ${subject} adds no rule`, 'Give the rule a task of its own.')
  }
  const differs = found.some(({ listing }) => listing.ok !== (args.state === 'present'))
  if (subject === 'chain' && differs && !args.chain_management) {
    host.warn(`the chain ${args.chain} was not made ${args.state}`, 'Add chain_management: true.')
  }
}

export const iptables = hostModule({
  name: 'iptables',
  summary: "Add or remove a rule or a chain of the kernel's firewall, or set a chain's policy.",
  notes: [
    'It changes the running firewall, and saves nothing for the next boot. A `!` before a value negates it.',
    '`state: absent` removes every copy of the rule. `flush` reports a change only if there were rules.',
  ],
  params: iptablesParams,

  async observe(host, args) {
    const families = await Promise.all(familiesOf(args).map((family) => observeFamily(host, args, family)))
    warnOfIdleParameters(host, args, families)
    return { families, check: host.check }
  },

  decide(args, { families, check }) {
    const { ip_version, table, chain = null, flush, state, chain_management, wait = null } = args
    const rule = ruleWords(args, ip_version === 'ipv6' ? 'ipv6' : 'ipv4').join(' ')
    // A family that rejects the rule goes first, so that the other is not left with it.
    const ordered = families.toSorted((one, other) => other.lookup.status - one.lookup.status)
    const commands = ordered.flatMap((found) => commandsFor(args, found, check))
    return runCommands(commands, { ip_version, table, chain, flush, rule, state, chain_management, wait })
  },
})
