// Records what `ansible-playbook`, found on PATH, gives for the conformance expressions whose ids hold the given text.
import { spawnSync } from 'node:child_process'
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const FOLDER = fileURLToPath(new URL('../test/conformance/expressions', import.meta.url))

/** In base64, the JSON comes through Ansible's output with no escapes to undo. */
const taskOf = ({ id, template }) => ({
  block: [
    { set_fact: { recorded: template } },
    { debug: { msg: `@@ ${id} {{ recorded | to_json(ensure_ascii=false) | b64encode }} @@` } },
  ],
  rescue: [{ debug: { msg: `@@ ${id} ! @@` } }],
})

function outcomesOf(cases) {
  const cwd = mkdtempSync(join(tmpdir(), 'muster-expressions-'))
  cpSync(FOLDER, cwd, { recursive: true })
  const play = { hosts: 'localhost', gather_facts: false, vars_files: ['vars.yml'], tasks: cases.map(taskOf) }
  writeFileSync(join(cwd, 'playbook.yml'), JSON.stringify([play], null, 1))
  const env = { ...process.env, ANSIBLE_NOCOLOR: '1', LC_ALL: 'C.UTF-8' }
  const run = spawnSync('ansible-playbook', ['playbook.yml'], { cwd, env, encoding: 'utf8', maxBuffer: 1 << 28 })
  rmSync(cwd, { recursive: true })
  if (run.status !== 0) throw new Error(`ansible-playbook did not finish: ${run.error ?? run.stderr.slice(-2000)}`)
  const marks = run.stdout.matchAll(/^ +"msg": "@@ (\S+) (\S+) @@"$/gm)
  const outcome = (mark) => (mark === '!' ? '"error": true' : `"expect": ${Buffer.from(mark, 'base64')}`)
  return new Map(Array.from(marks, ([, id, mark]) => [id, outcome(mark)]))
}

for (const name of readdirSync(FOLDER).filter((name) => name.endsWith('.jsonl'))) {
  const file = join(FOLDER, name)
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n')
  const cases = lines.map((line) => JSON.parse(line))
  const wanted = cases.filter(({ id }) => id.includes(process.argv[2] ?? ''))
  const outcomes = outcomesOf(wanted)
  const recorded = cases.map(({ id, topic, template }, index) => {
    const fields = Object.entries({ id, topic, template }).map(([key, text]) => `"${key}": ${JSON.stringify(text)}`)
    return outcomes.has(id) ? `{${[...fields, outcomes.get(id)].join(', ')}}` : lines[index]
  })
  writeFileSync(file, `${recorded.join('\n')}\n`)
  console.log(`${name}: ${outcomes.size} of ${cases.length} recorded`)
}
