import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Vault } from 'ansible-vault'
import { describe, expect, test } from 'vitest'
import { toDict, toJson } from '../../src/core/value.ts'
import { eventData } from '../../src/report/event-data.ts'
import { scrubResult } from '../../src/report/scrub.ts'
import { keepSecret } from '../../src/secrets/secrets.ts'
import { localProject, playOf } from '../support/local-play.ts'

const WORD = 'Zq7xKv9TwLm3'
const VAULT = { word: WORD, phrase: 'Jumbo Vexed Quartz', pin: 918273645, lines: 'Ab1Cd\nEf2Gh', common: 'changed' }
const base64 = (text) => Buffer.from(text).toString('base64')
const FRAGMENTS = [WORD, 'jumbo', 'vexed', '918273645', '918273646', 'Ab1Cd', 'Ef2Gh', 'xKv9', 'Ini5ecret', 'Qu1et']
const ENCODED = [`user:${WORD}`, 'mode=strict\npin=918273646\nw=jumbo\nw=vexed\nw=quartz\n'].map(base64)

async function project() {
  const seal = (text) => new Vault({ password: 'opens-it' }).encrypt(text, '')
  const tasks = [
    { name: 'Use {{ word | upper }}', command: 'echo {{ phrase }}' },
    { set_fact: { login: "{{ ('user:' ~ word) | b64encode }}", byKey: '{{ {word: pin} }}' } },
    { command: 'echo {{ item }}', loop: ['{{ login }}', '{{ word[3:9] }}'] },
    { template: { src: 'conf.j2', dest: 'conf' } },
    { slurp: { src: 'conf' }, register: 'slurped' },
    { command: { argv: ['echo', '{{ slurped.content | b64decode }}', '{{ lines }}'] } },
    { fail: { msg: "{{ lookup('ini', 'pw', section='db', file='sealed.ini') }}" } },
    { shell: 'printf "Qu%set\\nnext" 1', register: 'quiet', no_log: true },
    { command: 'echo {{ quiet.stdout_lines[0] }}' },
    { add_host: { name: '{{ word | lower }}-{{ pin }}', groups: 'added', ansible_connection: 'local' } },
    { command: 'true', delegate_to: '{{ groups.added[0] }}' },
  ]
  const plays = [
    playOf('h1', tasks, { vars_files: ['vault.yml'], ignore_errors: true }),
    playOf('added', [{ command: 'true' }]),
  ]
  return localProject(plays, {
    'vault.yml': await seal(JSON.stringify(VAULT)),
    'sealed.ini': await seal('[db]\npw = Ini5ecret\n'),
    'conf.j2': 'mode=strict\npin={{ pin + 1 }}\n{% for w in phrase.split() %}w={{ w | lower }}\n{% endfor %}',
    'ansible.cfg': '[defaults]\nlog_path = run.log\nvault_password_file = password\n',
    password: 'opens-it',
  })
}

describe.concurrent('nothing that was made of a secret is in any output', () => {
  test.for([
    ['-vvv', 'report.json'],
    ['--json', 'report.xml'],
  ])('with %s and %s', async ([flag, report], { expect }) => {
    const { run, cwd } = await project()
    const { exit, output } = await run([flag, '--diff', '--report', report])
    expect(exit, output).toBe(0)
    expect(base64(readFileSync(join(cwd, 'conf')))).toBe(ENCODED[1])
    for (const text of [output, readFileSync(join(cwd, report), 'utf8'), readFileSync(join(cwd, 'run.log'), 'utf8')]) {
      expect([...FRAGMENTS, ...ENCODED].filter((each) => text.toLowerCase().includes(each.toLowerCase()))).toEqual([])
    }
    expect(output).toContain('mode=strict')
    expect(output).toMatch(flag === '--json' ? /"outcome":"changed".*"changed":true/ : /^changed: \[h1\]/m)
  })
})

test('a stack event is masked but for the values that programs go by', () => {
  for (const secret of ['instance', 'change', 'plan', '0123', 'S3cretValue']) keepSecret(secret, 'vault')
  const row = { action: 'change', kind: 'instance', id: 'i-0123456789abcdef0', region: 'us-east-1' }
  const event = (secret) => ({
    type: 'plan',
    stack: 's',
    rows: [{ ...row, name: `web-${secret}`, details: [`tag Token=${secret}`], addedLater: secret }],
    caveats: [secret],
  })
  expect(eventData(event('S3cretValue'))).toEqual(event('********'))
})

test("a result keeps its module's keys, whatever words a vault holds", () => {
  for (const secret of ['changed', 'instance']) keepSecret(secret, 'vault')
  const result = toDict({ changed: true, instance_ids: ['instance'], tags: { changed: 'yes' } })
  expect(toJson(scrubResult(result))).toEqual({
    changed: true,
    instance_ids: ['********'],
    tags: { '********': 'yes' },
  })
})

test('hosts whose names are secrets stay apart, under the same name in every event', () => {
  const hosts = ['first-hidden', 'second-hidden']
  for (const host of hosts) keepSecret(host, 'vault')
  const started = eventData({ type: 'play-started', name: '', hosts, check: false })
  const recap = eventData({ type: 'recap', hosts: new Map(hosts.toReversed().map((host) => [host, {}])) })
  expect(started.hosts).toEqual(['********', '******** (2)'])
  expect([...recap.hosts.keys()]).toEqual(['******** (2)', '********'])
})
