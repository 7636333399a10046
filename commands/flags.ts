import { Flags } from '@oclif/core'

const many = { multiple: true, multipleNonGreedy: true } as const
const selection = { helpGroup: 'SELECTION' }
const connection = { helpGroup: 'CONNECTION' }
const vault = { helpGroup: 'VAULT' }
const output = { helpGroup: 'OUTPUT' }

export const INTERNET = "Let the sandbox's machines fetch packages and files, until it stops."
export const internetFlag = Flags.boolean({ summary: INTERNET, dependsOn: ['sandbox'] })
export const sandboxFlag = Flags.boolean({ summary: 'Rehearse on this machine, with no AWS account.' })

export const followFlag = Flags.boolean({
  ...output,
  summary: 'Print the output of commands as it comes, with its host.',
})

export const outputFlags = {
  verbosity: Flags.integer({
    ...output,
    min: 0,
    helpLabel: '-v, -vv, -vvv',
    helpValue: 'N',
    summary: 'Show results in full.',
  }),
  json: Flags.boolean({ ...output, summary: 'Print versioned events, one a line, and nothing else on stdout.' }),
}

export const runFlags = {
  ...outputFlags,
  report: Flags.string({
    ...output,
    helpValue: 'FILE',
    summary: "Write every task's outcome as JSON, or as JUnit for a .xml file.",
  }),
  diff: Flags.boolean({ ...output, char: 'D', summary: 'Show how files change.' }),

  inventory: Flags.string({
    ...many,
    char: 'i',
    aliases: ['inventory-file'],
    helpValue: 'SOURCE',
    summary: 'A file, a folder, a script, or hosts as "a,b,".',
  }),
  'extra-vars': Flags.string({
    ...many,
    char: 'e',
    helpValue: 'VARS',
    summary: 'Variables as name=value, JSON, or @FILE.',
  }),
  check: Flags.boolean({ char: 'C', summary: 'Change nothing, and say what would change.' }),
  forks: Flags.integer({
    char: 'f',
    min: 1,
    helpValue: 'N',
    summary: 'Work on at most this many hosts at once, not all.',
  }),
  'force-handlers': Flags.boolean({ summary: 'Run notified handlers even on hosts that failed.' }),
  'tolerate-unreachable': Flags.string({
    helpValue: 'N|N%',
    summary: 'Exit 0 if nothing failed and at most this many hosts were lost.',
  }),
  'with-ansible': Flags.boolean({
    summary: 'Hand modules and Python plugins that muster lacks to an installed ansible-core.',
  }),
  'module-path': Flags.string({
    ...many,
    char: 'M',
    helpValue: 'FOLDER',
    summary: 'Another folder of your own modules.',
  }),
  // Facts are never cached, so every run starts as this asks.
  'flush-cache': Flags.boolean({ hidden: true }),

  limit: Flags.string({ ...selection, char: 'l', helpValue: 'PATTERN', summary: 'Run only on these hosts.' }),
  tags: Flags.string({
    ...selection,
    ...many,
    char: 't',
    helpValue: 'TAGS',
    summary: 'Run only tasks with these tags.',
  }),
  'skip-tags': Flags.string({ ...selection, ...many, helpValue: 'TAGS', summary: 'Leave out tasks with these tags.' }),
  'start-at-task': Flags.string({ ...selection, helpValue: 'NAME', summary: 'Start at the task with this name.' }),
  'retry-failed': Flags.boolean({ ...selection, summary: 'Run only on the hosts that failed or were lost last time.' }),

  connection: Flags.string({ ...connection, char: 'c', helpValue: 'ssh|local', summary: 'How hosts are reached.' }),
  user: Flags.string({ ...connection, char: 'u', helpValue: 'USER', summary: 'Log in as this user.' }),
  'private-key': Flags.string({
    ...connection,
    aliases: ['key-file'],
    helpValue: 'FILE',
    summary: 'Log in with this key.',
  }),
  timeout: Flags.integer({
    ...connection,
    char: 'T',
    min: 1,
    helpValue: 'SECONDS',
    summary: 'How long to wait for a connection.',
  }),
  'ssh-common-args': Flags.string({
    ...connection,
    helpValue: 'ARGS',
    summary: 'Options as for ssh, such as -J or -o.',
  }),
  'ssh-extra-args': Flags.string({ ...connection, helpValue: 'ARGS', summary: 'More of the same.' }),
  'system-ssh': Flags.boolean({ ...connection, summary: "Always go through the system's ssh program." }),
  'ask-pass': Flags.boolean({ ...connection, char: 'k', summary: 'Ask for the login password.' }),
  'connection-password-file': Flags.string({
    ...connection,
    aliases: ['conn-pass-file'],
    helpValue: 'FILE',
    summary: 'Read the login password.',
  }),
  become: Flags.boolean({ ...connection, char: 'b', aliases: ['sudo'], summary: 'Run tasks with sudo.' }),
  'become-user': Flags.string({
    ...connection,
    aliases: ['sudo-user'],
    helpValue: 'USER',
    summary: 'Become this user, not root.',
  }),
  'become-method': Flags.string({ ...connection, helpValue: 'sudo|su', summary: 'How to become another user.' }),
  'ask-become-pass': Flags.boolean({
    ...connection,
    char: 'K',
    aliases: ['ask-sudo-pass'],
    summary: 'Ask for the become password.',
  }),
  'become-password-file': Flags.string({
    ...connection,
    aliases: ['become-pass-file'],
    helpValue: 'FILE',
    summary: 'Read the become password.',
  }),

  'vault-password-file': Flags.string({
    ...vault,
    ...many,
    aliases: ['vault-pass-file'],
    helpValue: 'FILE',
    summary: 'A file that holds the password, or a program that prints it.',
  }),
  'vault-id': Flags.string({
    ...vault,
    ...many,
    helpValue: 'ID@FILE',
    summary: 'The same with a label. ID@prompt asks.',
  }),
  'ask-vault-pass': Flags.boolean({
    ...vault,
    char: 'J',
    aliases: ['ask-vault-password'],
    summary: 'Ask for the vault password.',
  }),
}
