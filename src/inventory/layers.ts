import { join } from 'node:path'
import { isFolder } from '../core/disk.ts'
import type { Variables } from '../core/value.ts'
import type { Files } from '../yaml/files.ts'
import { DATA_EXTENSIONS, variableFiles } from '../yaml/variable-files.ts'
import type { Graph, Host } from './graph.ts'

export type LayerFinder = (host: Host, graph: Graph, folders: readonly string[]) => Variables[]

/** What a `group_vars` or `host_vars` folder has for one name. */
export function layersIn(files: Files, folder: string, name: string): Variables[] {
  // Names can come from an API, and must not lead out of the folder.
  if (/^\.{0,2}$|\//.test(name) || !isFolder(folder)) return []
  return variableFiles(join(folder, name), ['', ...DATA_EXTENSIONS]).map((path) => files.variables(path))
}

/**
 * Finds a host's variables, weakest first, in the inventory and in the group_vars and host_vars folders.
 * Each kind of file is looked for beside every inventory and then beside the playbook.
 */
export function layerFinder(files: Files): LayerFinder {
  const read = new Map<string, Variables[]>()

  function filesOf(folder: string, name: string): Variables[] {
    const key = `${folder}/${name}`
    const layers = read.get(key) ?? layersIn(files, folder, name)
    read.set(key, layers)
    return layers
  }

  return (host, graph, folders) => {
    const groups = graph.groupsOf(host)
    const groupNames = groups.map(({ name }) => name)
    const inFiles = (kind: string, names: readonly string[]) =>
      folders.flatMap((folder) => names.flatMap((name) => filesOf(join(folder, kind), name)))
    return [
      graph.all.variables,
      ...groups.map(({ variables }) => variables),
      ...inFiles('group_vars', ['all']),
      ...inFiles('group_vars', groupNames),
      host.variables,
      ...inFiles('host_vars', [host.name]),
    ]
  }
}
