import { generateKeyPairSync } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Vault } from 'ansible-vault'
import { describe, test } from 'vitest'
import { localProject, playOf } from '../support/local-play.ts'

const SECRETS = {
  vault: 'vault\'s "odd" va1ue',
  vaultPassword: 'opens-the-vau1t',
  hidden: 'out-of-a-no-1og-task',
  aws: 'wJalrXUtnFEMI/K7MDENG/bPxRfiCYnotAkey',
  login: 'the-1ogin-password',
  url: 'in-a-ur1',
}
const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString()
const FRAGMENTS = [
  ...Object.values(SECRETS),
  'va1ue',
  pem.split('\n')[1],
  Buffer.from(pem).toString('base64').slice(40, 80),
]

async function project() {
  const tasks = [
    { name: 'Use {{ token }}', command: 'echo {{ token | quote }}', register: 'echoed' },
    { shell: 'echo {{ item | quote }} >&2; false', loop: ['{{ token }}'] },
    { copy: { dest: 'conf', content: 'token={{ token }}\n' } },
    { slurp: { src: 'conf' } },
    { debug: { msg: '{{ token + 1 }}' } },
    { fail: { msg: '{{ token }} {{ token | b64encode }}' } },
    { command: 'cat hidden', register: 'quiet', no_log: true },
    { shell: 'echo {{ item }}; false', loop: ['{{ quiet.stdout }}'], no_log: true },
    { command: 'echo {{ quiet.stdout }}' },
    { debug: { msg: "{{ lookup('env', 'AWS_SECRET_ACCESS_KEY') }}" } },
    { debug: { msg: "{{ hostvars.gone | dict2items | selectattr('key', 'match', 'ansible_pass') | items2dict }}" } },
    { command: 'cat key.pem' },
    { slurp: { src: 'key.pem' } },
    { copy: { src: 'key.pem', dest: 'copied.pem' } },
    { command: "echo https://me:{{ lookup('file', 'url') }}@example.test/x" },
  ]
  return localProject([playOf('h1', tasks, { vars_files: ['vault.yml'], ignore_errors: true })], {
    'vault.yml': await new Vault({ password: SECRETS.vaultPassword }).encrypt(
      JSON.stringify({ token: SECRETS.vault }),
      '',
    ),
    'host_vars/gone.yml': `ansible_password: ${SECRETS.login}`,
    'ansible.cfg': '[defaults]\nlog_path = run.log\nvault_password_file = password\n',
    'key.pem': pem,
    password: SECRETS.vaultPassword,
    hidden: SECRETS.hidden,
    url: SECRETS.url,
  })
}

describe.concurrent('no secret is in any output', () => {
  test.for([
    ['-vvvv', 'report.json'],
    ['--json', 'report.xml'],
  ])('with %s and %s', async ([flag, report], { expect }) => {
    const { run, cwd } = await project()
    const { exit, output } = await run([flag, '--diff', '--report', report], {
      env: { AWS_SECRET_ACCESS_KEY: SECRETS.aws },
    })
    expect(exit, output).toBe(0)
    for (const text of [output, readFileSync(join(cwd, report), 'utf8'), readFileSync(join(cwd, 'run.log'), 'utf8')]) {
      expect(text).toContain('********')
      expect(FRAGMENTS.filter((fragment) => text.includes(fragment))).toEqual([])
      const decoded = (text.match(/[A-Za-z0-9+/]{16,}/g) ?? []).map((word) => Buffer.from(word, 'base64').toString())
      expect(decoded.filter((plain) => plain.includes('va1ue'))).toEqual([])
    }
  })
})
