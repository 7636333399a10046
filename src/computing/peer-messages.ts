import type { MessagePort } from 'node:worker_threads'
import type { Command } from './child.ts'

/** The cells of the memory that a peer's thread shares with the main one. */
export const PEER_CELL = { news: 0, pid: 1 } as const

export interface PeerData {
  readonly command: Command
  readonly port: MessagePort
  readonly cells: Int32Array
}

export interface PeerEnd {
  /** Why it could not be started, as a system error's code. */
  readonly code: string | undefined
  readonly how: string
  readonly stderr: string
}

/** A line that the process wrote, or its end. */
export type PeerNews = string | PeerEnd
