import type { MessagePort } from 'node:worker_threads'

/** The cells of the memory that a thread shares with the main one. */
export const CELL = { replies: 0, signal: 1 } as const

/** The `signal` cell holds a place in this list, counted from 1. */
export const SIGNALS = ['SIGINT', 'SIGTERM'] as const

export interface ThreadData {
  readonly port: MessagePort
  readonly cells: Int32Array
}

export interface Request {
  readonly id: number
  readonly job: string
  readonly args: unknown[]
}

export interface Reply {
  readonly id: number
  readonly result?: unknown
  readonly error?: unknown
}
