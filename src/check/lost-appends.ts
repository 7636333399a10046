import type { Problem } from '../core/errors.ts'
import { asBoolean, type Template } from '../core/value.ts'
import { inspect } from '../jinja/index.ts'
import type { Task } from '../playbook/model.ts'
import { templatesIn } from './templates.ts'
import type { StepContext } from './walk.ts'

/** A `set_fact` by which every host adds to one list on another host. All start from the same list, so one wins. */
export function lostAppends({ action }: Task, { keywords, play, library }: StepContext): Problem[] {
  const { delegate_to: target, delegate_facts, run_once, throttle } = keywords
  if (typeof target !== 'string' || !asBoolean(delegate_facts) || asBoolean(run_once) || play.hosts === target) {
    return []
  }
  const oneByOne = play.serial !== undefined || throttle !== undefined

  function reads(template: Template, name: string): boolean {
    const { variables } = inspect(template, library)
    return variables.has(name) || (!oneByOne && variables.has('hostvars') && template.text.split(/\W+/).includes(name))
  }

  return [...action.args].flatMap(([name, value]): Problem[] => {
    if (typeof name !== 'string' || !templatesIn(value).some((template) => reads(template, name))) return []
    return [
      {
        severity: 'warning',
        message: `every host overwrites ${name} on ${target}, so only the last host's addition is kept`,
        at: action.argumentPositions.get(name) ?? action.at,
        hint: `Let each host set a fact of its own, then collect them once:\n  ${name}: "{{ ansible_play_hosts | map('extract', hostvars, 'my_fact') | list }}"`,
      },
    ]
  })
}
