import { chmodSync } from 'node:fs'
import { expect, it } from 'vitest'
import { loadConfig } from '../../src/config/config.ts'
import { folder } from '../support/cli.ts'
import { thrownBy } from '../support/thrown.ts'

const HOME = folder()
const configOf = (text: string, env = {}) => loadConfig(folder({ 'ansible.cfg': text }), { HOME, ...env })

it('reads paths from the folder of the file, old keys too, and ignores what means nothing here', () => {
  const project = folder({
    'etc/ansible.cfg': `[defaults]
hostfile = hosts, more ; a remark
roles_path: ../roles:~/shared
Host_Key_Checking = False
nocows = 1
[ssh_connection]
ssh_args = -o A=1
  -o B=2
[privilege_escalation]
become = yes`,
  })
  expect(loadConfig(project, { HOME, ANSIBLE_CONFIG: 'etc' })).toMatchObject({
    inventory: [`${project}/etc/hosts`, `${project}/etc/more`],
    rolesPath: [`${project}/roles`, `${HOME}/shared`],
    hostKeyChecking: false,
    sshArgs: '-o A=1\n-o B=2',
    become: true,
    forks: undefined,
  })
})

it('lets the environment win', () => {
  expect(configOf('[defaults]\nforks = 3\ntimeout = 7', { ANSIBLE_FORKS: '9' })).toMatchObject({ forks: 9, timeout: 7 })
})

it.each(['forks = many', 'host_key_checking = perhaps', 'gathering = eager', 'no equals sign'])(
  'points at %j',
  (line) => {
    expect(thrownBy(() => configOf(`[defaults]\n${line}`))).toMatchObject({ at: { line: 2 } })
  },
)

it('does not trust a file in a folder that anyone can write to', () => {
  const project = folder({ 'ansible.cfg': '[defaults]\nremote_user = planted' })
  chmodSync(project, 0o777)
  const { remoteUser, warnings } = loadConfig(project, { HOME })
  expect(remoteUser).not.toBe('planted')
  expect(warnings).toHaveLength(1)
})
