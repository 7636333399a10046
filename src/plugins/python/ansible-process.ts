// The one Ansible process that runs a command's Python plugins. muster_plugins.py is its program.
import { createRequire } from 'node:module'
import { basename, dirname } from 'node:path'
import { heed, listeningThread } from '../../computing/heed.ts'
import { Peer, signalGroup, type Talk } from '../../computing/peer.ts'
import type { PeerEnd, PeerNews } from '../../computing/peer-messages.ts'
import { MusterError } from '../../core/errors.ts'
import { type Dict, type Fields, toDict, toJson, type Value } from '../../core/value.ts'
import { ansibleEnvironment, noAnsible } from '../../modules/fallback/environment.ts'
import { reasonIn } from '../../modules/fallback/result.ts'
import { dumpJson, parseJson } from '../../python/json.ts'
import type { VariableRequests } from './variable-requests.ts'
import { fromWire } from './wire.ts'

export interface Reply {
  readonly value: Value
  readonly error: string | undefined
  /** The error's trace, outermost first. */
  readonly frames: readonly (readonly [file: string, line: number])[]
  readonly warnings: readonly string[]
}

export interface Request extends Fields {
  readonly job: 'find' | 'apply' | 'lookup'
}

export interface Launch {
  /** `playbook_dir`, whose `collections` are looked into. */
  readonly folder: string
  /** In the sandbox. */
  readonly confined: boolean
}

const runningLookups = new Set<number>()
process.on('exit', () => {
  for (const pid of runningLookups) signalGroup(pid, 'SIGTERM')
})

function endedError({ code, how, stderr }: PeerEnd): MusterError {
  if (code === 'ENOENT') return noAnsible()
  return new MusterError(`the Ansible process that runs Python plugins has ended: ${how}`, { hint: reasonIn(stderr) })
}

/** One request, from its sending to its reply. */
class Exchange {
  readonly #peer: Peer
  readonly #request: Request
  readonly #variables: VariableRequests | undefined
  readonly talk: Talk
  #pid = 0
  #isOver = false

  constructor(peer: Peer, request: Request, variables: VariableRequests | undefined) {
    this.#peer = peer
    this.#request = request
    this.#variables = variables
    this.talk = peer.open()
  }

  say(message: Fields): void {
    this.talk.say(dumpJson(toDict(message)))
  }

  /** The reply, unless this was a question on the way to it. */
  take(news: PeerNews): Reply | undefined {
    if (typeof news !== 'string') throw endedError(news)
    const message = parseJson(news) as Dict
    const [pid, read, list] = ['pid', 'read', 'list'].map((key) => message.get(key))
    if (typeof pid === 'number') {
      this.#pid = pid
      runningLookups.add(pid)
      this.say({})
    } else if (Array.isArray(read)) this.say(this.#variables?.read(read) ?? {})
    else if (Array.isArray(list)) this.say(this.#variables?.list(list) ?? {})
    else {
      this.#isOver = true
      const value = fromWire(message.get('value') ?? null)
      message.delete('value')
      return { error: undefined, frames: [], warnings: [], ...(toJson(message) as object), value }
    }
    return undefined
  }

  /** What is given up is ended. Only a lookup has a process to itself. */
  close(): void {
    this.talk.close()
    runningLookups.delete(this.#pid)
    if (this.#isOver) return
    if (this.#request.job === 'lookup') signalGroup(this.#pid, 'SIGTERM')
    else this.#peer.end('muster gave up on a filter or test in it')
  }
}

export class AnsibleProcess {
  readonly #launch: Launch
  #peer: Peer | undefined

  constructor(launch: Launch) {
    this.#launch = launch
  }

  /** Holds up every host until the reply is there. */
  askNow(request: Request, variables?: VariableRequests): Reply {
    // This may make the computation start again, which must not happen once the request is out.
    listeningThread()
    heed()
    const exchange = new Exchange(this.#running(), request, variables)
    try {
      exchange.say(request)
      for (;;) {
        const reply = exchange.take(exchange.talk.hearNow())
        if (reply) return reply
      }
    } finally {
      exchange.close()
    }
  }

  async ask(request: Request, variables: VariableRequests, signal: AbortSignal | undefined): Promise<Reply> {
    signal?.throwIfAborted()
    const exchange = new Exchange(this.#running(), request, variables)
    try {
      exchange.say(request)
      for (;;) {
        const reply = exchange.take(await exchange.talk.hear(signal))
        if (reply) return reply
      }
    } finally {
      exchange.close()
    }
  }

  /** One that has died is replaced at the next request. */
  #running(): Peer {
    if (this.#peer && !this.#peer.hasEnded) return this.#peer
    const { folder, confined } = this.#launch
    const program = createRequire(import.meta.url).resolve('#python-plugins')
    this.#peer = new Peer({
      program: 'ansible',
      // The task is never reached: the callback serves from the moment that it is loaded.
      args: ['localhost', '-i', 'localhost,', '--playbook-dir', folder, '-m', 'ansible.builtin.debug'],
      env: ansibleEnvironment({ name: basename(program, '.py'), folder: dirname(program) }, confined),
    })
    return this.#peer
  }
}
