import { afterAll, beforeAll, describe } from 'vitest'
import { canStartHosts, type Fleet, startHosts } from '../support/hosts.ts'
import { floodContract, shellContract } from './shell-contract.ts'
import { connector, loginTo } from './support.ts'

describe.skipIf(!(await canStartHosts()))('the framed shell on OpenSSH', () => {
  let fleet: Fleet
  beforeAll(async () => {
    fleet = await startHosts(1, { python: false, setUp: `echo 'Defaults:admin requiretty' >/etc/sudoers.d/tty` })
  })
  afterAll(() => fleet?.stop())

  const opener = (settings, become?) => () => {
    const connection = connector().connect({ ...loginTo(fleet), ...settings })
    return () => connection.shell(become)
  }

  describe('through ssh2', () => {
    shellContract(opener({}))
    floodContract(opener({}))
  })
  describe('through the ssh program and sudo', () => {
    shellContract(opener({ transport: 'openssh' }, { method: 'sudo', user: 'root' }))
  })
  describe('through a sudo that demands a terminal', () => {
    shellContract(opener({ user: 'admin' }, { method: 'sudo', user: 'ubuntu' }))
  })
})
