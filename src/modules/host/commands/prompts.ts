import { MusterError } from '../../../core/errors.ts'
import type { Dict } from '../../../core/value.ts'
import { compileRegex, type PyRegex } from '../../../python/regex.ts'
import { toText } from '../../../python/text.ts'
import { keepSecret } from '../../../secrets/secrets.ts'
import { withoutFinalNewlines } from '../shared/file-text.ts'

export interface Prompt {
  readonly pattern: string
  readonly regex: PyRegex
  /** One for every time, or a list with one for each time. */
  readonly answers: string | readonly string[]
}

const ASKS_FOR_SECRET = /pass(word|phrase|code)|assword|secret|token/i

export function parsePrompts(responses: Dict): Prompt[] {
  return [...responses].map(([key, value]) => {
    const pattern = toText(key)
    const answers = Array.isArray(value) ? value.map(toText) : toText(value)
    if (ASKS_FOR_SECRET.test(pattern)) for (const answer of [answers].flat()) keepSecret(answer)
    return { pattern, regex: compileRegex(pattern, { dotAll: true }), answers }
  })
}

/** A prompt is looked for in this much of the latest output, so that a talkative command costs no more with time. */
const SEARCHED_CHARACTERS = 16_384

/** Gives a function that takes a program's output as it comes, and returns the lines to type in answer. */
export function answering(prompts: readonly Prompt[]): (output: string) => string[] {
  const asked = new Map<Prompt, number>()
  let unanswered = ''

  function earliest() {
    const found = prompts.flatMap((prompt) => {
      const match = unanswered === '' ? undefined : prompt.regex.search(unanswered)
      return match ? [{ prompt, match }] : []
    })
    return found.sort((one, other) => one.match.start - other.match.start)[0]
  }

  function answerTo(prompt: Prompt): string {
    const times = asked.get(prompt) ?? 0
    asked.set(prompt, times + 1)
    const answer = typeof prompt.answers === 'string' ? prompt.answers : prompt.answers[times]
    if (answer !== undefined) return `${withoutFinalNewlines(answer)}\n`
    throw new MusterError(`No remaining responses for '${prompt.pattern}', which has now come ${times + 1} times`, {
      hint: 'Add to its list, or give one answer for every time.',
    })
  }

  return (output) => {
    unanswered = unanswered.slice(-SEARCHED_CHARACTERS) + output
    const typed = []
    for (let next = earliest(); next; next = earliest()) {
      typed.push(answerTo(next.prompt))
      // A pattern that fits empty text would otherwise be answered for ever.
      unanswered = next.match.end === 0 ? '' : unanswered.slice(next.match.end)
    }
    return typed
  }
}
