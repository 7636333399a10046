import { join, resolve } from 'node:path'
import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import type { PluginKind, Plugins } from '../jinja/runtime/plugins.ts'
import type { Registry } from '../modules/registry.ts'
import { pluginFilesIn } from './folders.ts'
import { ownName, ProjectModules } from './project-modules.ts'
import { ProjectRoutines } from './project-routines.ts'
import type { Launch } from './python/ansible-process.ts'
import type { PluginFolders } from './python/ansible-routines.ts'
import { type AnsiblePlugins, PythonPlugins } from './python/python-plugins.ts'
import { createImporter } from './typescript/importer.ts'

export interface PluginOptions {
  /** From flags and ansible.cfg. They come after the first playbook's own folders. */
  readonly moduleFolders: readonly string[]
  readonly pluginFolders: PluginFolders
  readonly ansible?: AnsiblePlugins | undefined
  readonly warn: (problem: Problem) => void
}

export interface Project {
  /** It grows as folders are added. */
  readonly registry: Registry
  /** Takes in what lies beside a playbook or in a role, and gives its mistakes. The first to bring a name has it. */
  addPlugins(folder: string): readonly Problem[]
  /** The same for modules alone, which runs no file. */
  addModules(folder: string): readonly Problem[]
  /** Those of its own modules, by their names. */
  readonly moduleFiles: ReadonlyMap<string, string>
}

const KINDS: readonly PluginKind[] = ['filter', 'test', 'lookup']

export async function ansiblePlugins(launch: Launch): Promise<AnsiblePlugins> {
  const { ansibleRoutines } = await import('./python/ansible-routines.ts')
  return (folders) => ansibleRoutines(launch, folders)
}

/** Lays a project's own modules, filters, tests and lookups over muster's. */
export function withPlugins(builtIn: Registry, options: PluginOptions): Project {
  const importer = createImporter(options.warn)
  const modules = new ProjectModules(importer, (name) => builtIn.findModule(name) !== undefined)
  const routines = new ProjectRoutines(importer)
  const python = new PythonPlugins(options.ansible)
  const added = new Map<string, readonly Problem[]>()

  function addOnce(kind: PluginKind | 'module', folder: string): readonly Problem[] {
    const key = `${kind} ${folder}`
    try {
      if (!added.has(key)) added.set(key, kind === 'module' ? modules.add(folder) : addRoutines(kind, folder))
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      // A folder that cannot be read may hold nothing that the plays use.
      added.set(key, [problemOf(error, 'warning')])
    }
    return added.get(key) ?? []
  }

  function addRoutines(kind: PluginKind, folder: string): Problem[] {
    const files = pluginFilesIn(folder)
    for (const file of files) if (file.endsWith('.py')) python.add(kind, file)
    return routines.add(files.filter((file) => file.endsWith('.ts')))
  }

  const addModules = (folder: string) =>
    [join(folder, 'library'), ...options.moduleFolders].flatMap((each) => addOnce('module', resolve(each)))

  const plugins: Plugins = {
    find: (kind, name, isBuiltIn) =>
      routines.byKind[kind].get(name.includes('.') ? ownName(name) : name)?.routine ??
      python.find(kind, name, isBuiltIn),
    names: (kind) => routines.byKind[kind].keys(),
    explain: (kind, name) => python.explain(kind, name),
  }

  return {
    moduleFiles: modules.files,
    addModules,
    addPlugins: (folder) => [
      ...addModules(folder),
      ...KINDS.flatMap((kind) =>
        [join(folder, `${kind}_plugins`), ...options.pluginFolders[kind]].flatMap((each) =>
          addOnce(kind, resolve(each)),
        ),
      ),
    ],
    registry: {
      families: builtIn.families,
      library: { ...builtIn.library, plugins },
      findModule: (name) => modules.find(name) ?? builtIn.findModule(name),
      moduleNames: () => [...modules.files.keys(), ...builtIn.moduleNames()],
      ansibleModuleFile: (name) => modules.fileForAnsible(name),
    },
  }
}
