import { Template } from '../../../../core/value.ts'
import { OMIT, resolve } from '../../../../jinja/index.ts'
import type { TaskContext } from '../../../sdk/module.ts'
import { integer } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'

const MOST_INSTANCES = 100_000

export const howMany = () =>
  integer()
    .strict()
    .map((count, name) => {
      if (count < 0) throw new ParameterError(name, `${name} must be 0 or more, not ${count}`)
      if (count > MOST_INSTANCES) throw new ParameterError(name, `${name} must be at most 100,000, not ${count}`)
      return count
    })

/** As in Ansible, a null count is no count. It is more often a variable left empty, so nothing is pruned over it. */
export function doubtNullCount(task: TaskContext, args: { count?: unknown; exact_count?: unknown }, module: string) {
  const { ownership } = task.cloud
  if (!ownership || args.count !== undefined || args.exact_count !== undefined) return
  for (const name of ['count', 'exact_count']) {
    const written = task.written.get(name)
    if (!(written instanceof Template) || resolve(written, task.scope) === OMIT) continue
    task.warn(`${name} is null, so this task stands for one instance`, 'Give a number, or "default(omit)" for none.')
    ownership.noteFailure(module, task.at)
  }
}
