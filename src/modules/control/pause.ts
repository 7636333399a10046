import { sleep } from '../../core/sleep.ts'
import { Float } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { timeText } from '../host/commands/clock.ts'
import { defineModule, type TaskContext } from '../sdk/module.ts'
import { boolean, number, text } from '../sdk/params.ts'
import { atMostOne } from '../sdk/read-arguments.ts'

async function ask(prompt: string | undefined, echo: boolean, task: TaskContext): Promise<string> {
  if (!task.prompter.interactive) {
    task.warn('Not waiting for response to prompt as stdin is not interactive')
    return ''
  }
  const question = `${prompt ?? 'Press Enter to go on, or Ctrl-C to stop'}${echo ? '' : ' (output is hidden)'}: `
  return task.prompter.ask(question, { hidden: !echo })
}

async function wait(seconds: number, prompt: string | undefined, task: TaskContext): Promise<string> {
  task.waiting(`Pausing for ${seconds} seconds${prompt ? `: ${prompt}` : ''}`)
  await sleep(seconds * 1000, task.signal)
  return ''
}

export const pause = defineModule({
  name: 'pause',
  summary: 'Wait for a time, or for an answer at the terminal.',
  notes: ['Ctrl-C during a pause ends the run, as it does anywhere else. `plan` does not wait for a time.'],
  oncePerBatch: true,
  params: {
    seconds: number(),
    minutes: number(),
    prompt: text().describe('With no time given, the answer is returned as `user_input`.'),
    echo: boolean().default(true).describe('Show the answer as it is typed.'),
  },

  async run(args, task) {
    atMostOne(args, 'minutes', 'seconds')
    const { minutes, seconds, prompt, echo } = args
    const length = minutes === undefined ? seconds : Math.trunc(minutes) * 60
    const start = new Date()
    let answer = ''
    if (length === undefined) answer = await ask(prompt, echo, task)
    else if (!task.planning) answer = await wait(Math.max(1, Math.trunc(length)), prompt, task)

    const stop = new Date()
    const taken = (stop.getTime() - start.getTime()) / 1000
    const [amount, unit] = seconds === undefined ? [taken / 60, 'minutes'] : [taken, 'seconds']
    const stdout = `Paused for ${toText(new Float(Number(amount.toFixed(2))))} ${unit}`
    const times = { start: timeText(start), stop: timeText(stop), delta: Math.floor(taken) }
    return { fields: { changed: false, rc: 0, stdout, stderr: '', ...times, echo, user_input: answer } }
  },
})
