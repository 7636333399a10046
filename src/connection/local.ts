import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { MusterError, messageOf } from '../core/errors.ts'
import { channelOfChild } from './child-channel.ts'
import type { Link } from './link.ts'

export function localLink(folder: string): Link {
  let alive = true
  return {
    capacity: 64,
    get alive() {
      return alive
    },
    async open(command, { terminal } = {}) {
      if (terminal) {
        throw new MusterError('sudo on this machine demands a terminal', { hint: 'Turn off requiretty in sudoers.' })
      }
      // In a session of its own, Ctrl-C reaches only muster, which then stops the commands in order.
      const child = spawn('/bin/sh', ['-c', command], { cwd: folder, detached: true })
      await once(child, 'spawn').catch((error) => {
        throw new MusterError(`cannot start a shell in ${folder}: ${messageOf(error)}`)
      })
      return channelOfChild(child)
    },
    async close() {
      alive = false
    },
  }
}
