import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterEach, beforeEach, onTestFinished, vi } from 'vitest'
import { directDialer } from '../../../src/core/dialer.ts'
import { folder } from '../../support/cli.ts'
import { debianPrograms, unlessUnavailable } from '../../support/tools.ts'

export const openSsh = await unlessUnavailable('the OpenSSH client', () => debianPrograms('openssh-client'))

export const tool = async (name: string, ...args: string[]) => (await promisify(execFile)(name, args)).stdout

/** Each test gets an empty home folder and no agent. */
export function useCleanClient() {
  beforeEach(() => {
    for (const [name, value] of Object.entries({ ...openSsh.env, HOME: folder(), SSH_AUTH_SOCK: undefined })) {
      vi.stubEnv(name, value)
    }
  })
  afterEach(() => vi.unstubAllEnvs())
}

export const setHome = (files) => vi.stubEnv('HOME', folder(files))

export async function newKey(...options: string[]) {
  const file = join(folder(), 'key')
  await tool('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-a', '1', ...options, '-f', file)
  return file
}

export async function startAgent(...keyFiles: string[]) {
  const socket = join(folder(), 'agent')
  const agent = spawn('ssh-agent', ['-D', '-a', socket])
  onTestFinished(() => void agent.kill())
  await once(agent.stdout, 'data')
  vi.stubEnv('SSH_AUTH_SOCK', socket)
  await tool('ssh-add', ...keyFiles)
}

/** Only ssh2 uses the dialer, so its record shows which transport was chosen. */
export function watchedDialer(confined = false) {
  const dialled = []
  const dial = (host, port, options) => dialled.push(host) && directDialer.dial(host, port, options)
  return { dialled, dialer: { confined, dial } }
}

export function answering(...answers: string[]) {
  const asked = []
  return { asked, prompter: { interactive: true, ask: async (question) => answers[asked.push(question) - 1] } }
}
