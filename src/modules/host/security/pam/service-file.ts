// A file of /etc/pam.d, as pam.conf(5) describes it.
import { withFinalNewline } from '../../shared/file-text.ts'
import { wordsOf } from '../../shared/program-output.ts'

export interface Rule {
  readonly type: string
  readonly control: string
  readonly module: string
  readonly args: readonly string[]
}

/** A line of the file, with those that continue it. */
export interface Line {
  /** As it was written. */
  readonly text: string
  /** What PAM reads of it: empty for a comment or a blank line. */
  readonly statement: string
  readonly comment: string
  readonly rule: Rule | undefined
}

/** Square brackets make one word of several. */
export const tokensOf = (text: string): string[] => text.match(/\[(?:\\.|[^\]\\])*\]|\S+/g) ?? []

/** A control with single spaces, so that two can be compared. */
export const evenControl = (control: string): string =>
  wordsOf(control).join(' ').replace(/^\[ /, '[').replace(/ \]$/, ']')

function parseLine(text: string): Line {
  const joined = text.replace(/\\[ \t\r]*\n/g, ' ').trim()
  const [, statement = '', comment = ''] = /^([^#]*)(.*)$/s.exec(joined) ?? []
  const [type = '', control, module, ...args] = tokensOf(statement)
  const rule = control && module ? { type, control: evenControl(control), module, args } : undefined
  return { text, statement, comment, rule }
}

/** A backslash at the end of a line continues it, except in a comment. */
export const parseService = (text: string): Line[] =>
  (text.match(/(?:[^#\n]*\\[ \t\r]*\n)*(?:[^\n]*\n|[^\n]+|$)/g) ?? []).filter(Boolean).map(parseLine)

/** In the layout that Ansible gives a rule. */
export function lineOf({ type, control, module, args }: Rule, comment = ''): Line {
  return parseLine(`${[type.padEnd(10), control, module, ...args, comment].filter(Boolean).join(' ')}\n`)
}

export const serviceText = (lines: readonly Line[]): string =>
  lines.map(({ text }, index) => (index < lines.length - 1 ? withFinalNewline(text) : text)).join('')

const KEYWORDS = wordsOf('required requisite sufficient optional include substack binding definitive')

const RETURN_VALUES = wordsOf(`abort acct_expired auth_err authinfo_unavail authtok_disable_aging authtok_err
  authtok_expired authtok_lock_busy authtok_recover_err bad_item buf_err conv_again conv_err cred_err cred_expired
  cred_insufficient cred_unavail default ignore incomplete maxtries module_unknown new_authtok_reqd no_module_data
  open_err perm_denied service_err session_err success symbol_err system_err try_again user_unknown`)

/** What is wrong with a control, if anything. PAM fails every login that meets one that it cannot read. */
export function faultOfControl(control: string): string | undefined {
  const [, inside] = /^\[(.+)\]$/.exec(control) ?? []
  if (inside === undefined) {
    return KEYWORDS.includes(control) ? undefined : `Give one of ${KEYWORDS.join(', ')}, or [value=action ...].`
  }
  for (const pair of wordsOf(inside)) {
    const [, value = pair, action = ''] = /^(.*?)=(.*)$/.exec(pair) ?? []
    if (!RETURN_VALUES.includes(value)) return `${value} is not one of the return values in pam.conf(5).`
    if (!/^(ignore|bad|die|ok|done|reset|\d+)$/.test(action)) {
      return `The action for ${value} must be ignore, bad, die, ok, done, reset or a number.`
    }
  }
  return undefined
}
