import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { missingModule } from '../check/missing-module.ts'
import { loadConfig } from '../config/config.ts'
import { isFolder } from '../core/disk.ts'
import { describeModule } from '../modules/reference.ts'
import { type Project, withPlugins } from '../plugins/index.ts'
import { isForMuster } from '../plugins/project-modules.ts'
import { builtInRegistry } from './registry.ts'

function wrapped(text: string, indent: string): string {
  const width = Math.max(30, Math.min(process.stdout.columns || 100, 100) - indent.length)
  return (text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [])
    .map((line) => indent + line)
    .join('\n')
}

/** The project in the current folder, with all the roles that a playbook there could name. */
function projectHere(modulePath: readonly string[]): Project {
  const config = loadConfig(process.cwd(), process.env)
  const moduleFolders = [...modulePath, ...config.library]
  const roles = ['roles', ...config.rolesPath]
    .filter(isFolder)
    .flatMap((shelf) => readdirSync(shelf).map((name) => join(shelf, name)))
  const project = withPlugins(builtInRegistry(), { moduleFolders, pluginFolders: config.pluginFolders, warn() {} })
  for (const folder of ['.', ...roles]) project.addModules(folder)
  return project
}

export function moduleList(modulePath: readonly string[] = []): string {
  const { registry, moduleFiles } = projectHere(modulePath)
  const own = [...moduleFiles].flatMap(([name, file]) => (isForMuster(file) ? (registry.findModule(name) ?? []) : []))
  const families = [...registry.families, ...(own.length > 0 ? [['Your own', own] as const] : [])]
  const blocks = families.map(([family, modules]) => {
    const rows = modules.map(({ name, summary }) => `  ${name.padEnd(26)} ${summary}`)
    return [family, ...rows.sort()].join('\n')
  })
  return blocks.join('\n\n')
}

export function moduleDoc(name: string, modulePath: readonly string[] = []): string {
  const { registry } = projectHere(modulePath)
  const module = registry.findModule(name)
  if (!module) throw missingModule(name, undefined, registry)
  if (module.fault) throw module.fault
  const { paragraphs, entries, refused } = describeModule(module)
  const parameters = entries.map(({ name, type, about }) =>
    [`  ${name}  (${type.replaceAll('`', '')})`, ...(about ? [wrapped(about, '      ')] : [])].join('\n'),
  )
  return [
    module.name,
    ...paragraphs.map((paragraph) => wrapped(paragraph, '  ')),
    ...(parameters.length > 0 ? [['PARAMETERS', ...parameters].join('\n')] : []),
    ...(refused.length > 0 ? [['REFUSED', ...refused.map((line) => wrapped(line, '  '))].join('\n')] : []),
  ].join('\n\n')
}
