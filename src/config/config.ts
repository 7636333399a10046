import { dirname } from 'node:path'
import { exists } from '../core/disk.ts'
import { MusterError, type Position, type Problem } from '../core/errors.ts'
import { asBoolean } from '../core/value.ts'
import { type Environment, expandPath, findConfigFile, readConfigFile } from './config-file.ts'

export type Config = Readonly<ReturnType<typeof loadConfig>>

const SYSTEM_INVENTORY = '/etc/ansible/hosts'
const SYSTEM_COLLECTIONS = ['~/.ansible/collections', '/usr/share/ansible/collections']
const SYSTEM_ROLES = ['~/.ansible/roles', '/usr/share/ansible/roles', '/etc/ansible/roles']

/** Settings from ANSIBLE_* variables, then ansible.cfg. Keys that are not read here mean nothing to muster. */
export function loadConfig(cwd: string, env: Environment) {
  const warnings: Problem[] = []
  const file = findConfigFile(cwd, env, warnings)
  const read = settingReader(file, cwd, env)
  const escalation = (key: string, ...old: string[]) =>
    read(`ANSIBLE_${key.toUpperCase()}`, `privilege_escalation.${key}`, ...old)
  const ssh = (key: string) => read(`ANSIBLE_${key.toUpperCase()}`, `ssh_connection.${key}`)
  const general = (key: string, ...old: string[]) => read(`ANSIBLE_${key.toUpperCase()}`, `defaults.${key}`, ...old)
  const hostKeyChecking = read(
    'ANSIBLE_SSH_HOST_KEY_CHECKING',
    'ANSIBLE_HOST_KEY_CHECKING',
    'ssh_connection.host_key_checking',
    'defaults.host_key_checking',
  )
  const timeout = read('ANSIBLE_SSH_TIMEOUT', 'ANSIBLE_TIMEOUT', 'ssh_connection.timeout', 'defaults.timeout')
  const pipelining = read(
    'ANSIBLE_PIPELINING',
    'ANSIBLE_SSH_PIPELINING',
    'ssh_connection.pipelining',
    'defaults.pipelining',
  )
  return {
    file,
    /** For the caller to show. */
    warnings,
    inventory:
      general('inventory', 'ANSIBLE_HOSTS', 'defaults.hostfile')?.paths(',') ?? [SYSTEM_INVENTORY].filter(exists),
    rolesPath: general('roles_path')?.paths(':') ?? SYSTEM_ROLES.map((path) => expandPath(path, cwd, env)),
    collectionsPath:
      general('collections_path', 'ANSIBLE_COLLECTIONS_PATHS', 'defaults.collections_paths')?.paths(':') ??
      SYSTEM_COLLECTIONS.map((path) => expandPath(path, cwd, env)),
    library: general('library')?.paths(':') ?? [],
    pluginFolders: {
      filter: general('filter_plugins')?.paths(':') ?? [],
      test: general('test_plugins')?.paths(':') ?? [],
      lookup: general('lookup_plugins')?.paths(':') ?? [],
    },
    remoteUser: general('remote_user')?.text,
    remotePort: general('remote_port')?.integer(1),
    privateKeyFile: general('private_key_file')?.path(),
    hostKeyChecking: hostKeyChecking?.boolean() ?? true,
    timeout: timeout?.integer(0) ?? 10,
    forks: general('forks')?.integer(1),
    transport: general('transport')?.text,
    pipelining: asBoolean(pipelining?.text) ?? false,
    sshArgs: ssh('ssh_args')?.text,
    sshCommonArgs: ssh('ssh_common_args')?.text,
    sshExtraArgs: ssh('ssh_extra_args')?.text,
    become: escalation('become')?.boolean() ?? false,
    becomeMethod: escalation('become_method')?.text ?? 'sudo',
    becomeUser: escalation('become_user', 'defaults.sudo_user')?.text ?? 'root',
    becomeFlags: escalation('become_flags', 'defaults.sudo_flags')?.text,
    becomeExe: escalation('become_exe', 'defaults.sudo_exe')?.text,
    askPass: general('ask_pass')?.boolean() ?? false,
    becomeAskPass: escalation('become_ask_pass', 'defaults.ask_sudo_pass')?.boolean() ?? false,
    askVaultPass: general('ask_vault_pass')?.boolean() ?? false,
    vaultPasswordFile: general('vault_password_file')?.path(),
    vaultIdentityList: general('vault_identity_list')?.list() ?? [],
    vaultEncryptIdentity: general('vault_encrypt_identity')?.text,
    galaxyServers: galaxyServers(read),
    gathering: general('gathering')?.oneOf('implicit', 'explicit', 'smart') ?? 'implicit',
    forceHandlers: general('force_handlers')?.boolean() ?? false,
    anyErrorsFatal: general('any_errors_fatal')?.boolean() ?? false,
    hashBehaviour: general('hash_behaviour')?.oneOf('replace', 'merge') ?? 'replace',
    displaySkippedHosts: general('display_skipped_hosts')?.boolean() ?? true,
    showCustomStats: general('show_custom_stats')?.boolean() ?? false,
    displayOkHosts: general('display_ok_hosts')?.boolean() ?? true,
    deprecationWarnings: general('deprecation_warnings')?.boolean() ?? true,
    errorOnMissingHandler: general('error_on_missing_handler')?.boolean() ?? true,
    logPath: general('log_path')?.path(),
    ansibleManaged: read('defaults.ansible_managed')?.text,
    strategy: general('strategy')?.text ?? 'linear',
    taskTimeout: general('task_timeout')?.integer(0) ?? 0,
    runTags: read('ANSIBLE_RUN_TAGS', 'tags.run')?.list() ?? [],
    skipTags: read('ANSIBLE_SKIP_TAGS', 'tags.skip')?.list() ?? [],
    diffAlways: read('ANSIBLE_DIFF_ALWAYS', 'diff.always')?.boolean() ?? false,
  }
}

export interface GalaxyServer {
  readonly name: string
  readonly url: string
  readonly token?: string | undefined
}

function galaxyServers(read: ReturnType<typeof settingReader>): GalaxyServer[] {
  const listed = (read('ANSIBLE_GALAXY_SERVER_LIST', 'galaxy.server_list')?.list() ?? []).map((name) => {
    const own = (key: string) =>
      read(`ANSIBLE_GALAXY_SERVER_${name}_${key}`.toUpperCase(), `galaxy_server.${name}.${key}`)?.text
    return { name, url: own('url') ?? '', token: own('token') }
  })
  const url = read('ANSIBLE_GALAXY_SERVER', 'galaxy.server')?.text ?? 'https://galaxy.ansible.com'
  return listed.length > 0 ? listed : [{ name: 'default', url }]
}

/** Gives a function that finds the first of some variables and `section.key`s that is set. */
function settingReader(file: string | undefined, cwd: string, env: Environment) {
  const entries = file === undefined ? undefined : readConfigFile(file)
  return (...names: string[]) => {
    for (const name of names) {
      const variable = name.startsWith('ANSIBLE_') && env[name]
      if (variable) return setting(name, variable, cwd, env)
      const entry = entries?.get(name)
      const text = entry?.text.replace(/^(['"])(.*)\1$/s, '$2')
      if (file && text) return setting(name.replace(/^\w+\./, ''), text, dirname(file), env, entry?.at)
    }
    return undefined
  }
}

/** One setting's text, and the ways to read it. Relative paths start from `base`. */
function setting(name: string, text: string, base: string, env: Environment, at?: Position) {
  const refuse = (wanted: string): never => {
    throw new MusterError(`${name} must be ${wanted}, not "${text}"`, { at })
  }
  const list = (separator = ',') => text.split(separator).flatMap((item) => item.trim() || [])
  // Ansible keeps "# a remark" as part of the value, and then reads any such boolean as false.
  const word = text.replace(/\s+#.*/s, '').trim()
  return {
    text,
    list,
    path: () => expandPath(text, base, env),
    paths: (separator: string) => list(separator).map((path) => expandPath(path, base, env)),
    boolean: () => asBoolean(text) ?? (asBoolean(word) === false ? false : refuse('true or false')),
    integer: (least: number) =>
      /^\d+$/.test(word) && Number(word) >= least ? Number(word) : refuse(`a whole number from ${least} up`),
    oneOf: <const C extends string>(...choices: C[]): C =>
      choices.find((choice) => choice === word) ?? refuse(`one of ${choices.join(', ')}`),
  }
}
