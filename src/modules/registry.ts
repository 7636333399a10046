import type { Library } from '../jinja/index.ts'
import type { Module } from './sdk/module.ts'

/** Modules by the heading that the reference lists them under. */
export type Families = ReadonlyMap<string, readonly Module[]>

/** What a run's playbooks can call by name. */
export interface Registry {
  readonly families: Families
  /** Jinja's filters, tests and lookups. */
  readonly library: Library
  /** By any of its names, with or without a collection. */
  findModule(name: string): Module | undefined
  moduleNames(): Iterable<string>
  /** The file of a project's own module that only Ansible can run. */
  ansibleModuleFile?(name: string): string | undefined
}

/** Every way to write a module's name. */
function namesOf({ name, aliases = [], collections = [] }: Module): string[] {
  const prefixes = ['', 'ansible.builtin.', 'ansible.legacy.', ...collections.map((collection) => `${collection}.`)]
  return [name, ...aliases].flatMap((short) => prefixes.map((prefix) => prefix + short))
}

/** Where two modules share a name, the later one has it. */
export function createRegistry(families: Families, library: Library): Registry {
  const modules = [...families.values()].flat()
  const byName = new Map(modules.flatMap((module) => namesOf(module).map((name) => [name, module])))
  return { families, library, findModule: (name) => byName.get(name), moduleNames: () => byName.keys() }
}
