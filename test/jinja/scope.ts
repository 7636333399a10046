import { readBytes } from '../../src/core/disk.ts'
import { Template } from '../../src/core/value.ts'
import { builtInLibrary } from '../../src/jinja/built-in.ts'
import { resolve } from '../../src/jinja/index.ts'
import { dumpJson } from '../../src/python/json.ts'
import { loadYaml } from '../../src/yaml/load.ts'

/** A scope over variables written in YAML. Those named in `fromHosts` count as not authored. */
export function scopeOf(
  yaml = '{}',
  { folder = '/nonexistent', readOnly = false, fromHosts = [], library = builtInLibrary() } = {},
) {
  const variables = loadYaml(yaml, { file: 'vars.yml' })
  const warnings = []
  return {
    variables,
    warnings,
    get: (name) => variables.get(name),
    names: () => variables.keys(),
    isAuthored: (name) => !fromHosts.includes(name),
    surroundings: {
      library,
      baseFolder: folder,
      searchPath: () => [folder],
      readFile: (path) => readBytes(path),
      readOnly,
      functions: new Map(),
      lookups: new Map(),
      warn: (problem) => warnings.push(problem),
    },
  }
}

export const written = (text) => new Template(text, { file: 'site.yml', line: 3, column: 10, length: text.length })

export const plain = (value) => JSON.parse(dumpJson(value))

export const run = (text, scope = scopeOf()) => plain(resolve(written(text), scope))
