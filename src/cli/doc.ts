import { missingModule } from '../check/missing-module.ts'
import { describeModule } from '../modules/reference.ts'
import { builtInRegistry } from './registry.ts'

function wrapped(text: string, indent: string): string {
  const width = Math.max(30, Math.min(process.stdout.columns || 100, 100) - indent.length)
  return (text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [])
    .map((line) => indent + line)
    .join('\n')
}

export function moduleList(): string {
  const blocks = [...builtInRegistry().families].map(([family, modules]) => {
    const rows = modules.map(({ name, summary }) => `  ${name.padEnd(26)} ${summary}`)
    return [family, ...rows.sort()].join('\n')
  })
  return blocks.join('\n\n')
}

export function moduleDoc(name: string): string {
  const registry = builtInRegistry()
  const module = registry.findModule(name)
  if (!module) throw missingModule(name, undefined, registry)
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
