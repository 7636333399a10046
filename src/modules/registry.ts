import { awsModules } from './aws/index.ts'
import { controlModules } from './control/index.ts'
import { commandModules } from './host/commands/index.ts'
import { databaseModules } from './host/databases/index.ts'
import { fileModules } from './host/files/index.ts'
import { netModules } from './host/net/index.ts'
import { packageModules } from './host/packages/index.ts'
import { systemModules } from './host/system/index.ts'
import { kubernetesModules } from './kubernetes/index.ts'
import type { Module } from './sdk/module.ts'

export const families: ReadonlyMap<string, readonly Module[]> = new Map([
  ['Control', controlModules],
  ['Commands', commandModules],
  ['Files', fileModules],
  ['Net', netModules],
  ['Packages', packageModules],
  ['System', systemModules],
  ['Databases', databaseModules],
  ['AWS', awsModules],
  ['Kubernetes', kubernetesModules],
])

/** Every way to write a module's name. */
function namesOf({ name, aliases = [], collections = [] }: Module): string[] {
  const prefixes = ['', 'ansible.builtin.', 'ansible.legacy.', ...collections.map((collection) => `${collection}.`)]
  return [name, ...aliases].flatMap((short) => prefixes.map((prefix) => prefix + short))
}

const byName = new Map([...families.values()].flat().flatMap((module) => namesOf(module).map((name) => [name, module])))

export const findModule = (name: string): Module | undefined => byName.get(name)
export const moduleNames = (): Iterable<string> => byName.keys()
