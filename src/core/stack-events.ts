export type StackEvent = {
  readonly type: 'instance'
  readonly id: string
  readonly name: string
  /** `ready` follows `running` once a command has run on it. */
  readonly state: 'pending' | 'running' | 'ready' | 'stopping' | 'stopped' | 'shutting-down' | 'terminated'
  readonly address?: string | undefined
}
