import { join, relative } from 'node:path'
import { builtInRegistry } from '../../src/cli/registry.ts'
import { Template } from '../../src/core/value.ts'
import { createLoader } from '../../src/playbook/loader.ts'
import { createVault } from '../../src/vault/vault.ts'
import { createFiles } from '../../src/yaml/files.ts'
import { folder } from '../support/cli.ts'

export const registry = builtInRegistry()

/** Loads site.yml from a new folder that holds the given files. */
export function load(contents: Record<string, string>, options = {}) {
  const root = folder(contents)
  const problems = []
  const report = (problem) => problems.push(problem)
  const modules = (written: string) => {
    const module = registry.findModule(written)
    return module && { name: module.name, freeForm: module.freeForm !== undefined }
  }
  const files = createFiles(createVault([]), report)
  const loader = createLoader({
    files,
    rolesPath: [join(root, 'shelf')],
    modules,
    library: registry.library,
    report,
    ...options,
  })
  const playbook = loader.playbook(join(root, 'site.yml'))
  const lines = (found = problems) =>
    found.map(({ severity, at, message, hint }) =>
      `${severity} ${relative(root, at.file)}:${at.line}:${at.column} ${message} | ${hint ?? ''}`.replaceAll(root, '.'),
    )
  return { root, loader, playbook, play: playbook.plays[0], problems, lines }
}

/** A playbook whose tasks start on its line 3, in column 3. */
export const withTasks = (tasks: string) => `- hosts: all\n  tasks:\n${tasks.replace(/^/gm, '  ')}\n`

/** Data with plain objects for Maps, and templates as their text. */
export function plain(raw) {
  if (raw instanceof Template) return raw.text
  if (raw instanceof Map) return Object.fromEntries([...raw].map(([key, value]) => [plain(key), plain(value)]))
  return Array.isArray(raw) ? raw.map(plain) : raw
}
