export interface BootingInstance {
  readonly id: string
  readonly privateAddress: string
  readonly publicAddress?: string | undefined
  /** One line in OpenSSH's format. */
  readonly authorizedKey?: string | undefined
  readonly userData?: string | undefined
  readonly loginUser: string
}

/** What stands behind the instances. Without it they exist only in the API. */
export interface Machines {
  /** Boot time has passed. Called again after `stop`, perhaps with another public address. */
  boot(instance: BootingInstance): void
  /** Powers off and keeps the disk. Called only after `boot`. */
  stop(id: string): void
  /** Called once for an instance that has ever booted. */
  destroy(id: string): void
  /** The key comes after `boot`, as under the `latekey` fault. Without this, such a machine just boots late. */
  authorize?(id: string, authorizedKey: string): void
}
