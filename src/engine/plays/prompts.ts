import { hashPassword } from '../../jinja/index.ts'
import type { Prompt } from '../../playbook/model.ts'
import { keepDerived } from '../../secrets/derived-secrets.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import { scopeOf } from '../variables/scope.ts'
import { overlay } from './frame.ts'
import { textKeyword } from './keywords.ts'
import type { Stage } from './stage.ts'

/** Asks a play's `vars_prompt` questions, except those that `-e` has answered. */
export async function askPrompts(stage: Stage): Promise<void> {
  const { answers } = stage.run
  for (const prompt of stage.play.prompts) {
    if (stage.run.extraVars.has(prompt.name)) continue
    const value = answers.get(prompt) ?? (await answerTo(stage, prompt))
    answers.set(prompt, value)
    stage.prompted = overlay(stage.prompted, new Map([[prompt.name, value]]))
  }
}

async function answerTo(stage: Stage, prompt: Prompt): Promise<string> {
  const scope = scopeOf(stage, stage.frame, undefined)
  const fallback = textKeyword(prompt.default, scope)
  const question = textKeyword(prompt.prompt, scope) ?? prompt.name
  const typed = await ask(stage, prompt, fallback === undefined ? question : `${question} [${fallback}]`)
  const answer = typed || (fallback ?? typed ?? 'None')
  const { encrypt, salt, saltSize } = prompt
  const value = encrypt ? hashPassword(answer, encrypt, { salt, saltSize }) : answer
  keepDerived([answer], () => [value])
  return value
}

async function ask({ run }: Stage, { name, at, hidden, confirm }: Prompt, question: string) {
  if (!run.prompter.interactive) {
    const message = `there is no terminal on which to ask for ${name}`
    run.warn({ severity: 'warning', message, at, hint: `It takes its default. Give it with -e ${name}=VALUE.` })
    return undefined
  }
  for (;;) {
    const answer = await run.prompter.ask(`${question}: `, { hidden })
    if (hidden) keepSecret(answer, 'vault')
    if (!confirm || answer === (await run.prompter.ask(`confirm ${question}: `, { hidden }))) return answer
    run.emit({ type: 'notice', message: 'The two answers differ. Please try again.' })
  }
}
