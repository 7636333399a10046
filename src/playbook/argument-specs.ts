import type { Raw, RawDict } from '../core/value.ts'
import { keyPosition } from '../yaml/positions.ts'
import { writtenText } from '../yaml/variables.ts'
import type { Context } from './context.ts'
import { generatedTask } from './generated.ts'
import type { Task } from './model.ts'

const RULES = new Set<Raw>(['type', 'elements', 'required', 'choices', 'aliases', 'options'])

const part = (raw: Raw | undefined, key: string) => (raw instanceof Map ? raw.get(key) : undefined)

/** The task with which a role begins if its meta folder declares the arguments of this entry point. */
export function validationTask(
  file: string,
  entryPoint: string,
  given: Raw | undefined,
  { files }: Context,
): Task | undefined {
  const specs = part(files.data(file), 'argument_specs')
  const spec = part(specs, entryPoint)
  if (!(specs instanceof Map && spec instanceof Map) || spec.size === 0) return undefined
  const at = keyPosition(specs, entryPoint) ?? { file, line: 1, column: 1 }
  const summary = spec.get('short_description')
  const args: RawDict = new Map([
    ['argument_spec', rulesOf(spec.get('options'))],
    ['provided_arguments', given ?? new Map()],
  ])
  // The same name as in Ansible, for --start-at-task and --list-tasks.
  const name = `Validating arguments against arg spec '${entryPoint}'${summary ? ` - ${writtenText(summary)}` : ''}`
  return generatedTask('validate_argument_spec', args, { at, name, tags: ['always'] })
}

/** Descriptions and defaults only document, and often quote Jinja that must not be evaluated. */
function rulesOf(options: Raw | undefined): RawDict {
  const rules = (option: Raw): RawDict => {
    const kept = option instanceof Map ? [...option].filter(([key]) => RULES.has(key)) : []
    return new Map(kept.map(([key, value]) => [key, key === 'options' ? rulesOf(value) : value]))
  }
  return new Map(options instanceof Map ? [...options].map(([name, option]) => [name, rules(option)]) : [])
}
