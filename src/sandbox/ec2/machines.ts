export interface BootingInstance {
  readonly id: string
  readonly privateAddress: string
  readonly vpc: { readonly id: string; readonly blocks: readonly string[] }
  /** Without the root volume. */
  readonly volumeIds: readonly string[]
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
  /** What went wrong with its boot or its user data, a line each. */
  troublesOf?(id: string): readonly string[]
  /** A volume comes or goes. The machine may not have booted yet, or be gone. */
  attach?(id: string, volumeId: string): void
  detach?(id: string, volumeId: string): void
  /** The volume was deleted. */
  forget?(volumeId: string): void
  /** The key comes after `boot`, as under the `latekey` fault. Without this, such a machine just boots late. */
  authorize?(id: string, authorizedKey: string): void
}
