// The three ways to a host's SSH port: straight, through a jump host, and through a command.
import { spawn } from 'node:child_process'
import { lookup } from 'node:dns/promises'
import { Duplex } from 'node:stream'
import { unlessAborted } from '../../core/abort.ts'
import type { Dialer } from '../../core/dialer.ts'
import { MusterError, messageOf } from '../../core/errors.ts'
import { badSetUp, LoginFailure } from '../link.ts'
import { dialFailure } from '../probe.ts'
import type { Session } from './session.ts'
import { addressOf, type SshTarget } from './target.ts'

const FAMILIES: Record<string, number> = { inet: 4, inet6: 6 }

export async function dialDirectly(dialer: Dialer, target: SshTarget, signal: AbortSignal): Promise<Duplex> {
  try {
    const family = dialer.confined ? undefined : FAMILIES[target.option('addressfamily') ?? '']
    const address = family ? (await lookup(target.hostname, { family })).address : target.hostname
    return await dialer.dial(address, target.port, {
      purpose: 'ssh',
      standsForCommand: target.skipsProxyCommand,
      signal,
    })
  } catch (error) {
    signal.throwIfAborted()
    if (error instanceof MusterError) throw badSetUp(error.message, error.hint)
    const { stage, detail } = dialFailure(error)
    throw new LoginFailure(stage, `cannot connect to ${addressOf(target)}: ${detail}`)
  }
}

export function dialThrough(jump: Session, jumpName: string, target: SshTarget, signal: AbortSignal): Promise<Duplex> {
  const opened = new Promise<Duplex>((resolve, reject) => {
    jump.client.forwardOut('127.0.0.1', 0, target.hostname, target.port, (error, stream) => {
      if (error) return reject(error)
      // ssh2 says `close` only once a channel has been read to its end.
      stream.destroy = () => {
        stream.close()
        stream.destroy = () => stream
        process.nextTick(() => stream.emit('close'))
        return stream.resume()
      }
      if (signal.aborted) stream.destroy()
      resolve(stream)
    })
  }).catch((error) => {
    const detail = messageOf(error).replace(/^.*open failure: /, '')
    const stage = /prohibited/i.test(detail) ? 'set-up' : /refused/i.test(detail) ? 'refused' : 'no route'
    throw new LoginFailure(stage, `cannot connect to ${addressOf(target)} from ${jumpName}: ${detail}`)
  })
  return unlessAborted(opened, signal)
}

export function dialByCommand(command: string): Duplex {
  // It keeps the terminal, to ask its own questions, but must outlast Ctrl-C so that commands can still be stopped.
  const child = spawn('/bin/sh', ['-c', `trap '' INT; exec ${command}`])
  let said = ''
  const stream = new Duplex({
    read: () => void child.stdout.resume(),
    write: (chunk, _, done) => void child.stdin.write(chunk, () => done()),
    destroy(error, done) {
      for (const each of [child.stdin, child.stdout, child.stderr]) each.destroy()
      child.kill('SIGHUP')
      child.unref()
      done(error)
    },
  })
  child.stdin.on('error', () => {})
  child.stdout.on('data', (chunk) => stream.push(chunk) || child.stdout.pause())
  child.stderr.on('data', (chunk) => {
    said = (said + chunk).slice(-500)
  })
  child.once('error', (error) => stream.destroy(error))
  child.once('close', (status) =>
    stream.destroy(new Error(`the ProxyCommand ended: ${said.trim() || `status ${status}`}`)),
  )
  return stream.on('error', () => {})
}
