export interface OutputFlags {
  readonly verbosity?: number | undefined
  readonly json?: boolean | undefined
  /** Not a flag: the command wants live progress where there is a terminal for it. */
  readonly live?: boolean | undefined
  /** Not a flag: scripts read the command's output as ansible-playbook's, so each host's failure has its own line. */
  readonly linePerHost?: boolean | undefined
  readonly follow?: boolean | undefined
  /** Not a flag: one task's results are printed as `ansible` prints them, or as a command's lines behind their hosts. */
  readonly adHoc?: 'module' | 'command' | undefined
  readonly report?: string | undefined
}

/** The flags of `run`, which `up`, `plan` and `check` share. */
export interface RunFlags extends OutputFlags {
  readonly inventory?: string[] | undefined
  readonly 'extra-vars'?: string[] | undefined
  readonly limit?: string | undefined
  readonly tags?: string[] | undefined
  readonly 'skip-tags'?: string[] | undefined
  readonly 'start-at-task'?: string | undefined
  readonly check?: boolean | undefined
  readonly diff?: boolean | undefined
  readonly forks?: number | undefined
  readonly 'force-handlers'?: boolean | undefined
  readonly 'retry-failed'?: boolean | undefined
  readonly 'tolerate-unreachable'?: string | undefined
  readonly 'with-ansible'?: boolean | undefined
  readonly 'module-path'?: string[] | undefined
  readonly connection?: string | undefined
  readonly user?: string | undefined
  readonly 'private-key'?: string | undefined
  readonly timeout?: number | undefined
  readonly 'ssh-common-args'?: string | undefined
  readonly 'ssh-extra-args'?: string | undefined
  readonly 'system-ssh'?: boolean | undefined
  readonly 'ask-pass'?: boolean | undefined
  readonly 'connection-password-file'?: string | undefined
  readonly become?: boolean | undefined
  readonly 'become-user'?: string | undefined
  readonly 'become-method'?: string | undefined
  readonly 'ask-become-pass'?: boolean | undefined
  readonly 'become-password-file'?: string | undefined
  readonly 'vault-password-file'?: string[] | undefined
  readonly 'vault-id'?: string[] | undefined
  readonly 'ask-vault-pass'?: boolean | undefined
}
