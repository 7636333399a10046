// Holds both tools to the cause that a step states under `fails`.
import { causeOf, isCause, type OwnCauses } from './causes.ts'

/** The cause of a task that gives its own `msg`. Its subject is that message. */
const OWN_MESSAGE = 'own message'

export interface Failure {
  cause: string
  /** What the message must name. */
  subjects: string[]
  own: OwnCauses
}

/** Reads `fails`: `CAUSE`, `{CAUSE: SUBJECTS}`, or for a loop a list of those. */
export function parseFailures(fails: unknown, place: string, own: OwnCauses = {}): Failure[] {
  return [fails ?? []].flat().map((entry) => {
    const [[cause, subjects] = [], ...more] = typeof entry === 'string' ? [[entry, []]] : Object.entries(entry ?? {})
    if (more.length > 0 || !(cause === OWN_MESSAGE || isCause(cause, own))) {
      throw new Error(`${place}: ${JSON.stringify(entry)} is not one cause. Take one from harness/causes.ts.`)
    }
    return { cause, subjects: [subjects].flat().map(String), own }
  })
}

/** Ansible often leaves the cause to another key. muster's message must give it by itself. */
const EXPLAINING_KEYS = { Ansible: ['msg', 'stderr', 'response', 'failures'], muster: ['msg'] }

/** Whether the subject stands whole in the message: `/srv/no` is not named by `/srv/nothing` or `/srv/no/b`. */
function names(message: string, subject: string) {
  const literal = subject.replace(/\W/g, '\\$&')
  const end = subject.endsWith('/') ? '' : '(?![\\w-]|[./]\\w)'
  return new RegExp(`(?<![\\w-])${literal}${end}`).test(message)
}

function complaintsOf(tool: keyof typeof EXPLAINING_KEYS, result, { cause, subjects, own }: Failure) {
  const message = EXPLAINING_KEYS[tool]
    .flatMap((key) => result[key] ?? [])
    .join('\n')
    .trim()
  const complaint = (what: string) => `${tool} ${what}: ${JSON.stringify(message)}`
  if (cause === OWN_MESSAGE) return result.msg === subjects[0] ? [] : [complaint(`does not say "${subjects[0]}"`)]
  const found = causeOf(message, own)
  if (!found) return [complaint('fails for a cause that harness/causes.ts does not know')]
  if (found !== cause) return [complaint(`fails for "${found}", not "${cause}"`)]
  return subjects.filter((subject) => !names(message, subject)).map((subject) => complaint(`does not name ${subject}`))
}

const itemsOf = (result) => (result?.results?.[0]?.ansible_loop_var ? result.results : [result])

/** Each result, or loop item, that Ansible failed, beside muster's. */
const failedPairs = (ansible, muster) =>
  itemsOf(ansible)
    .map((item, index) => ({ ansible: item, muster: itemsOf(muster)[index] }))
    .filter((pair) => pair.ansible.failed)

/** What is wrong with the causes in the runs of one step. That muster fails where Ansible does is for `mismatches`. */
export function wrongCauses(stated: Failure[], runs: { ansible: unknown; muster: unknown }[]) {
  const failedRuns = runs.map(({ ansible, muster }) => failedPairs(ansible, muster)).filter((pairs) => pairs.length > 0)
  if (failedRuns.length === 0) return stated.length > 0 ? ['`fails` is stated, but Ansible does not fail'] : []
  return failedRuns.flatMap((pairs) => {
    if (pairs.length !== stated.length) {
      const messages = JSON.stringify(pairs.map(({ ansible }) => ansible.msg))
      return [`\`fails\` must state ${pairs.length} cause(s), not ${stated.length}. Ansible says ${messages}`]
    }
    return pairs.flatMap(({ ansible, muster }, index) => [
      ...complaintsOf('Ansible', ansible, stated[index]),
      ...(muster?.failed ? complaintsOf('muster', muster, stated[index]) : []),
    ])
  })
}
