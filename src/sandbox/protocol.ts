// How muster talks to the sandbox's process: a line of JSON each way, over a socket that only the user can open.
import type { Socket } from 'node:net'
import type { ResourceCounts } from './api/resource-counts.ts'
import type { Fault } from './ec2/faults.ts'
import type { MachineKind } from './machine/kind.ts'

export interface Settings {
  readonly bootSeconds: number
  readonly faults: readonly Fault[]
  /** Instances exist only in the API. */
  readonly apiOnly: boolean
  /** It exits after so long with no instance and no call. */
  readonly idleSeconds: number
}

export const DEFAULT_SETTINGS: Settings = { bootSeconds: 0, faults: [], apiOnly: false, idleSeconds: 1800 }

export interface Status {
  readonly pid: number
  readonly endpoint: string
  /** Differs for each start, since all data goes with the process. */
  readonly stateKey: string
  readonly machines: MachineKind | 'none'
  readonly settings: Settings
  /** By state. */
  readonly instances: Readonly<Record<string, number>>
  /** Absent if an earlier release started the sandbox. */
  readonly resources?: ResourceCounts
  readonly troubles: readonly string[]
  /** This and the rest are absent if it has no machines, or an earlier release started it. */
  readonly internet?: boolean
  readonly whyNoSystemd?: string | undefined
  /** Where each listener of a load balancer answers on this computer, by `NAME:PORT`. */
  readonly urls?: Readonly<Record<string, string>>
  readonly incidents?: readonly NumberedIncident[]
}

export interface Incident {
  readonly message: string
  readonly hint: string
}

export type NumberedIncident = Incident & { readonly number: number }

/** The controller's own proxies, as its environment names them. */
export interface Proxies {
  readonly http?: string | undefined
  readonly https?: string | undefined
  readonly except?: string | undefined
}

export type Request =
  { readonly ask: 'status' | 'stop' } | { readonly ask: 'internet'; readonly proxies: Proxies } | Dial

export interface Dial {
  readonly ask: 'dial'
  readonly host: string
  readonly port: number
  /** It stands for a ProxyCommand, which could come from anywhere. */
  readonly fromAnywhere?: boolean | undefined
}

/** After `open`, the socket carries the connection. */
export type Dialled =
  | { readonly outcome: 'open' | 'not-ours' }
  | { readonly outcome: 'failed'; readonly code: string | undefined; readonly message: string }

/** What the process tells the one that started it. */
export type Started =
  | { readonly outcome: 'serving' | 'another-is-serving' }
  | { readonly outcome: 'refused'; readonly message: string; readonly hint: string | undefined }

export function send(socket: Socket, message: Request | Status | Dialled): Socket {
  socket.write(`${JSON.stringify(message)}\n`)
  return socket
}

/** Reads one message and leaves what follows it on the socket. Undefined if the socket closes first. */
export function receive<Message>(socket: Socket): Promise<Message | undefined> {
  return new Promise<string | undefined>((resolve) => {
    let received = Buffer.alloc(0)
    function finish(line?: string): void {
      socket.off('readable', read).off('end', gone).off('close', gone)
      resolve(line)
    }
    const gone = () => finish()
    function read(): void {
      for (let chunk = socket.read(); chunk; chunk = socket.read()) {
        received = Buffer.concat([received, chunk])
        const end = received.indexOf('\n')
        if (end < 0) continue
        finish(received.toString('utf8', 0, end))
        if (end + 1 < received.length) socket.unshift(received.subarray(end + 1))
        return
      }
    }
    socket.on('readable', read).on('end', gone).on('close', gone)
  }).then((line) => (line === undefined ? undefined : JSON.parse(line)))
}
