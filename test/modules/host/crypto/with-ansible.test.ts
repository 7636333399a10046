import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, it } from 'vitest'
import { withPythonLibraries } from '../../../differential/cases/crypto/known-keys.ts'
import { ansibleEnvironment } from '../../../support/ansible.ts'
import { folder, isolatedEnvironment, muster } from '../../../support/cli.ts'
import { canStartHosts } from '../../../support/hosts.ts'
import { unlessUnavailable } from '../../../support/tools.ts'
import { useHosts } from '../../../support/use-hosts.ts'

const needs =
  (await canStartHosts()) &&
  (await unlessUnavailable("Ansible's community.crypto", async () => ({
    libraries: await withPythonLibraries(),
    env: await ansibleEnvironment(),
  })))

const at = (name: string) => `{{ dir }}/${name}`
const passphrase = `it's "été" $HOME`
const key = { privatekey_path: at('key'), privatekey_passphrase: passphrase }
const authority = { ownca_path: at('ca'), ownca_privatekey_path: at('key'), ownca_privatekey_passphrase: passphrase }

const FILES = [
  ['openssh_keypair', { path: at('ssh'), type: 'ecdsa', comment: 'two words', passphrase }],
  ['openssl_privatekey', { path: at('key'), type: 'ECC', curve: 'secp384r1', format: 'auto', passphrase }],
  ['openssl_dhparam', { path: at('dh'), size: 512 }],
  ['openssl_csr', { path: at('csr'), ...key, CN: 'web.example', O: 'Société', basic_constraints: 'CA:TRUE' }],
  ['x509_certificate', { path: at('ca'), ...key, csr_path: at('csr'), provider: 'selfsigned' }],
  ['x509_certificate', { path: at('crt'), ...authority, csr_path: at('csr'), provider: 'ownca' }],
  ['openssl_pkcs12', { path: at('p12'), ...key, certificate_path: at('crt'), friendly_name: 'web' }],
] as const

describe.skipIf(!needs)('files made by one tool', () => {
  const fleet = useHosts(1, needs ? needs.libraries : {})

  /** Whether each file changed. */
  async function changesBy(tool: 'Ansible' | 'muster', dir: string) {
    const tasks = FILES.map(([name, args], index) => ({ [`community.crypto.${name}`]: args, register: `r${index}` }))
    const content = `{{ [${FILES.map((_, index) => `r${index}.changed`)}] | to_json }}`
    const save = { copy: { content, dest: '{{ playbook_dir }}/changed.json' }, delegate_to: 'localhost' }
    const play = { hosts: 'fleet', gather_facts: false, vars: { dir }, tasks: [...tasks, save] }
    const cwd = folder({ 'play.yml': JSON.stringify([play]) })
    const args = ['-i', fleet.inventory, 'play.yml']
    if (tool === 'muster') {
      const { exit, output } = await muster(['run', ...args], { cwd })
      expect(exit, output).toBe(0)
    } else {
      const settings = { ANSIBLE_PIPELINING: 'true', ANSIBLE_SSH_CONTROL_PATH_DIR: folder() }
      const env = { ...isolatedEnvironment(), ...needs.env, ...settings }
      const running = promisify(execFile)('ansible-playbook', args, { cwd, env })
      running.child.stdin.end()
      await running.catch(({ stdout, stderr }) => Promise.reject(new Error(stdout + stderr)))
    }
    return JSON.parse(readFileSync(join(cwd, 'changed.json'), 'utf8'))
  }

  it.concurrent.each([
    ['Ansible', 'muster'],
    ['muster', 'Ansible'],
  ] as const)('%s, are no change for %s', async (maker, other) => {
    const dir = `/srv/${maker}`
    await fleet.hosts[0].run(`install -d -o ${fleet.user} ${dir}`)
    expect(await changesBy(maker, dir)).toEqual(FILES.map(() => true))
    expect(await changesBy(other, dir)).toEqual(FILES.map(() => false))
  })
})
