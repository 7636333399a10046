/** How to reach a server. The names are those of Ansible's parameters, so a module's arguments fit. */
export interface Transport {
  /** Seconds of silence after which to give up. */
  readonly timeout?: number | undefined
  readonly validate_certs?: boolean | undefined
  readonly ca_path?: string | undefined
  readonly client_cert?: string | undefined
  readonly client_key?: string | undefined
  readonly ciphers?: readonly string[] | undefined
  readonly unix_socket?: string | undefined
  readonly use_proxy?: boolean | undefined
  readonly use_netrc?: boolean | undefined
  readonly decompress?: boolean | undefined
}

/** One request. Redirects and logins are handled above it, so that both ways to send one behave alike. */
export interface Request {
  readonly url: URL
  readonly method: string
  /** By lower-case name. */
  readonly headers: ReadonlyMap<string, string>
  readonly body?: Buffer | { readonly hostFile: string } | undefined
  /** A path on the host, where the body goes instead of into memory. */
  readonly saveTo?: string | undefined
}

export interface Reply {
  /** -1 if no whole answer came, and then `reason` says why. */
  readonly status: number
  readonly reason: string
  /** With lower-case names, in the order they came. */
  readonly headers: readonly (readonly [string, string])[]
  readonly body: Buffer
}

export const DEFAULT_TIMEOUT_SECONDS = 30

export const noReply = (reason: string): Reply => ({ status: -1, reason, headers: [], body: Buffer.alloc(0) })

export const headerOf = ({ headers }: Reply, name: string): string | undefined =>
  headers.find(([each]) => each === name)?.[1]

export const isUrl = (source: string): boolean => /^\w+:\/\//.test(source)
