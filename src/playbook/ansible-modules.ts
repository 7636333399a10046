// The modules of the common collections that come with Ansible 13. Under "" are removed and moved ones.
import collections from './ansible-modules.json' with { type: 'json' }

/** Families of modules whose short names Ansible still finds in collections that are not listed. */
const UNLISTED_FAMILY =
  /^(?:azure_rm|gcp|vmware|hcloud|ovirt|cs|win|zabbix|proxmox|proxysql|ios|nxos|eos|junos|vyos)_\w+$/

let shortNames: ReadonlySet<string> | undefined

export function ansibleModuleNames(): ReadonlySet<string> {
  shortNames ??= new Set(Object.values(collections).flatMap((names) => names.split(' ')))
  return shortNames
}

/** The name, if it is that of a module of Ansible's. A name in a collection that is not listed is taken on trust. */
export function ansibleModuleName(written: string): string | undefined {
  const [, collection, name = ''] = /^(?:(\w+\.\w+)\.)?([\w.]+)$/.exec(written) ?? []
  const names = ansibleModuleNames()
  // Most `_info` modules were once `_facts`.
  if (names.has(name) || names.has(name.replace(/_facts$/, '_info'))) return written
  if (collection === undefined) return UNLISTED_FAMILY.test(name) ? written : undefined
  return Object.hasOwn(collections, collection) || /^(?:ansible|amazon)\.(?!netcommon)/.test(collection)
    ? undefined
    : written
}
