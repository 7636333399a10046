import { basename, dirname } from 'node:path'
import { entryOf } from '../../core/entry-of.ts'
import { shortHash } from '../../core/short-hash.ts'
import { type Raw, toDict } from '../../core/value.ts'
import { lazyDict, variablesOf } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { collectionOf } from '../../playbook/collections.ts'
import type { Role } from '../../playbook/model.ts'
import type { Frame } from '../plays/frame.ts'
import { label } from '../plays/keywords.ts'
import type { Stage } from '../plays/stage.ts'
import { hostScope, type Layer } from './scope.ts'
import { searchFolders } from './surroundings.ts'

/** The release whose behaviour muster follows, for playbooks that test `ansible_version`. */
const ANSIBLE_VERSION = toDict({ string: '2.20.3', full: '2.20.3', major: 2, minor: 20, revision: 3 })

type Table<Subject> = Readonly<Record<string, (stage: Stage, subject: Subject) => Raw | undefined>>

// Nothing changes a list that it was handed, so sharing one is safe, and keeps reading it cheap.
const shared = (names: readonly string[] | undefined) => names as string[] | undefined

const everywhere: Table<unknown> = {
  groups: ({ run: { inventory } }) =>
    lazyDict(
      () => inventory.groupNames(),
      (group) => shared(inventory.hostsOf(group)),
    ),
  playbook_dir: ({ play }) => play.folder,
  ansible_check_mode: ({ run }) => run.options.check,
  ansible_diff_mode: ({ run }) => run.options.diff,
  ansible_verbosity: ({ run }) => run.options.verbosity,
  ansible_forks: ({ run }) => run.options.forks ?? 5,
  ansible_limit: ({ run }) => run.options.limit?.text,
  ansible_run_tags: ({ run }) => shared(run.options.tags),
  ansible_skip_tags: ({ run }) => shared(run.options.skipTags),
  ansible_inventory_sources: ({ run }) => shared(run.inventorySources),
  ansible_config_file: ({ run }) => run.config.file ?? null,
  ansible_playbook_python: () => 'python3',
  ansible_version: () => ANSIBLE_VERSION,
}

const ofHost: Table<string> = {
  inventory_hostname: (_, host) => host,
  inventory_hostname_short: (_, host) => (/^[\d.]+$/.test(host) ? host : host.replace(/\..*/s, '')),
  group_names: ({ run }, host) => shared(run.inventory.groupsOf(host)),
  inventory_file: ({ run }, host) => run.inventory.sourceOf(host),
  inventory_dir({ run }, host) {
    const source = run.inventory.sourceOf(host)
    return source && dirname(source)
  },
  ansible_facts: ({ run }, host) => run.hosts.of(host).namespacedFacts,
}

const parents = ({ roles }: Frame) => (roles.length > 1 ? roles.slice(0, -1).reverse() : undefined)
const roleNames = ({ roles }: Stage) => roles.map(fullName)
const dependencyNames = ({ roles }: Stage) =>
  roles.flatMap((role) => role.dependencies.map((use) => fullName(use.role)))

function fullName({ name, folder }: Role): string {
  const collection = collectionOf(folder)
  return collection ? `${collection}.${basename(folder)}` : name
}

const ofRole =
  (read: (role: Role) => Raw) =>
  (_: Stage, { roles }: Frame) => {
    const role = roles.at(-1)
    return role && read(role)
  }

/** In the shape of a UUID, and the same in every run. */
const uuidOf = ({ identity }: Role) => shortHash(identity, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')

const ofPlay: Table<Frame> = {
  ansible_play_hosts_all: (stage) => shared(stage.hosts),
  ansible_play_hosts: (stage) => stage.remaining(stage.hosts),
  ansible_play_batch: (stage) => stage.remaining(stage.batch),
  play_hosts: (stage) => stage.remaining(stage.batch),
  ansible_current_hosts: (stage) => stage.remaining(stage.batch),
  ansible_failed_hosts: ({ run }) => run.hosts.where((host) => host.trouble === 'failed'),
  ansible_play_role_names: roleNames,
  role_names: roleNames,
  ansible_dependent_role_names: (stage) => [...new Set(dependencyNames(stage))],
  ansible_role_names: (stage) => [...new Set([...roleNames(stage), ...dependencyNames(stage)])],
  role_name: ofRole(({ name, folder }) => (collectionOf(folder) ? basename(folder) : name)),
  ansible_role_name: ofRole(fullName),
  ansible_collection_name: ofRole(({ folder }) => collectionOf(folder) ?? null),
  role_path: ofRole(({ folder }) => folder),
  role_uuid: ofRole(uuidOf),
  ansible_parent_role_names: (_, frame) => parents(frame)?.map(fullName),
  ansible_parent_role_paths: (_, frame) => parents(frame)?.map((role) => role.folder),
  ansible_search_path: searchFolders,
}

export function playName({ play }: Stage, scope: Scope): string {
  return label(play.name, scope) || (label(Array.isArray(play.hosts) ? play.hosts.join(',') : play.hosts, scope) ?? '')
}

/** The variables that muster itself provides. Without a frame, those that `hostvars` shows. */
export function magicVariables(
  stage: Stage,
  frame: Frame | undefined,
  host: string | undefined,
  scope: () => Scope,
): Layer {
  const { inventory } = stage.run
  function get(name: string): Raw | undefined {
    // These hold all the others, so they are readable but never listed.
    if (name === 'vars') return variablesOf(scope())
    if (name === 'hostvars') {
      return lazyDict(
        () => inventory.hosts(),
        (other) => (inventory.has(other) ? variablesOf(hostScope(stage, other)) : undefined),
      )
    }
    if (name === 'ansible_play_name') return frame && playName(stage, scope())
    if (Object.hasOwn(everywhere, name)) return everywhere[name]?.(stage, undefined)
    if (Object.hasOwn(ofHost, name)) return host === undefined ? undefined : ofHost[name]?.(stage, host)
    return frame && entryOf(ofPlay, name)?.(stage, frame)
  }
  const keys = () => Object.keys({ ...everywhere, ...ofHost, ...ofPlay }).filter((name) => get(name) !== undefined)
  return { get, keys }
}
