import { parse, stringify } from 'yaml'
import { IMAGE } from '../support/ec2.ts'
import { publicKey } from '../support/stack.ts'
import { exampleFiles } from './pages.ts'

/** What the examples take for granted beside them. */
export const PROJECT = {
  ...exampleFiles(),
  'keys/ops.pub': publicKey(),
  'roles/nginx/tasks/main.yml': '- ping:',
  'site.yml': `- hosts: web
  tasks: [shell: 'touch up; setsid python3 -m http.server 8080 >log 2>&1 </dev/null &']`,
}
const LAUNCH = { ec2_instance: { name: 'extra', image_id: IMAGE, instance_type: 't3.micro' }, register: 'launched' }

/** An example as a stack file: plays get hosts to run on, and tasks a play with a launch before them. */
export function asStackFile(code: string) {
  const example = parse(code, { version: '1.1' })
  if (!Array.isArray(example)) return code
  const plays = example.every((entry) => 'hosts' in entry)
    ? example
    : [{ hosts: 'web', tasks: [{ ...LAUNCH, delegate_to: 'localhost' }, ...example] }]
  return stringify({ instances: { web: {} }, plays }, { compat: 'yaml-1.1' })
}
