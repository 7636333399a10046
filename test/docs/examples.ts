import { parse, stringify } from 'yaml'

/** What the examples take for granted beside them. */
export const PROJECT = { 'roles/nginx/tasks/main.yml': '- ping:' }

/** An example as a stack file: plays get hosts to run on, and tasks a play too. */
export function asStackFile(code: string) {
  const example = parse(code, { version: '1.1' })
  if (!Array.isArray(example)) return code
  const plays = example.every((entry) => 'hosts' in entry) ? example : [{ hosts: 'web', tasks: example }]
  return stringify({ instances: { web: {} }, plays }, { compat: 'yaml-1.1' })
}
