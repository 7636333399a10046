// What large variables cost, in CPU time and memory as the kernel counts them.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { muster, scratch, seconds, timed } from './tools.ts'

const MIB = 2 ** 20

async function cost(tasks: object[], variables = '{}') {
  const folder = mkdtempSync(join(scratch, 'growth'))
  const file = (name: string, text: string) => {
    writeFileSync(join(folder, name), text)
    return join(folder, name)
  }
  const usage = file('usage.json', '')
  const meter = file(
    'meter.cjs',
    `process.once('exit', () => require('fs').writeFileSync(${JSON.stringify(usage)}, JSON.stringify(process.resourceUsage())))`,
  )
  const playbook = file('site.yml', JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]))
  await timed(muster, [playbook, '-e', `@${file('vars.yml', variables)}`], { NODE_OPTIONS: `--require ${meter}` })
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usage, 'utf8'))
  return { cpu: (userCPUTime + systemCPUTime) / 1e6, peakMiB: maxRSS / 1024 }
}

function users(count: number, base: string) {
  const user = (n: number) => [`user${n}`, { name: `Number ${n}`, home: `${base}/${n}`, groups: ['a', 'b'] }]
  return { base: '/home', users: Object.fromEntries(Array.from({ length: count }, (_, n) => user(n))) }
}

const over = (count: number, task: object) => [{ ...task, loop: `{{ range(${count}) | list }}` }]

const LOOPS = {
  'reads of a dictionary with as many templates': (count: number) =>
    cost(over(count, { debug: { msg: "{{ users['user' ~ item].home }}" } }), stringify(users(count, '{{ base }}'))),
  'items added to a list': (count: number) =>
    cost(over(count, { set_fact: { all: '{{ all | default([]) + [item] }}' } })),
  'keys added to a dictionary': (count: number) =>
    cost(over(count, { set_fact: { all: '{{ all | default({}) | combine({item: item}) }}' } })),
  'no_log values': (count: number) =>
    cost(over(count, { set_fact: { password: '{{ item | string | hash }}' }, no_log: true })),
}

export async function* growth() {
  const idle = [{ debug: { msg: 'done' } }]
  const empty = await cost(idle)
  for (const [format, write] of Object.entries({ YAML: stringify, JSON: JSON.stringify })) {
    const text = write(users(100_000, '/home'))
    const [size, { cpu, peakMiB }] = [text.length / MIB, await cost(idle, text)]
    const each = (peakMiB - empty.peakMiB) / size
    yield `${size.toFixed(1)} MiB of variables in ${format}: ${seconds(cpu)} of CPU, ${Math.round(each)} MiB of memory for each MiB`
  }
  for (const [what, run] of Object.entries(LOOPS)) {
    const [small, large] = [await run(2000), await run(20_000)]
    const memory = `${Math.round(small.peakMiB)} and ${Math.round(large.peakMiB)} MiB`
    yield `2,000 and 20,000 ${what}: ${seconds(small.cpu)} and ${seconds(large.cpu)} of CPU, ${memory}`
  }
}
