// Records what `ansible-playbook`, found on PATH, does with the conformance playbooks whose names hold the given text.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CASES, caseNames, observe } from '../test/conformance/observe.js'

const env = { ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3', ...process.env, ANSIBLE_NOCOLOR: '1', LC_ALL: 'C.UTF-8' }

for (const name of caseNames().filter((name) => name.includes(process.argv[2] ?? ''))) {
  const { seen } = await observe(name, ['ansible-playbook'], env)
  // The one deliberate difference: a failure outranks a lost host.
  if (seen.exit === 4 && Object.values(seen.recap).some(({ failed }) => failed > 0)) seen.exit = 2
  writeFileSync(join(CASES, name, 'expected.json'), `${JSON.stringify(seen, null, 2)}\n`)
  console.log(`${name}: exit ${seen.exit}, ${seen.marks.length} marks`)
}
