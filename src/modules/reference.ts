import type { Families } from './registry.ts'
import type { Module } from './sdk/module.ts'
import type { Declaration, Params } from './sdk/params.ts'

/** One parameter as the reference shows it. A nested one is named by its path. */
interface Entry {
  readonly name: string
  readonly type: string
  readonly about: string
}

const code = (text: unknown) => `\`${typeof text === 'string' ? text || '""' : JSON.stringify(text)}\``

function typeOf({ type, choices, item }: Declaration): string {
  if (choices) return choices.map(code).join(', ')
  return item && item.declaration.type !== 'any' ? `list of ${typeOf(item.declaration)}` : type
}

function about({ required, default: fallback, description, aliases, oldChoices }: Declaration): string {
  const empty = fallback === undefined || JSON.stringify(fallback) === '[]' || JSON.stringify(fallback) === '{}'
  const others = [...(aliases ?? [])].map(code)
  const old = Object.entries(oldChoices ?? {}).map(([word, meaning]) => `${code(word)} means ${code(meaning)}`)
  return [
    required && 'Required.',
    description,
    !empty && `Default ${code(fallback)}.`,
    others.length > 0 && `Also ${others.join(', ')}.`,
    old.length > 0 && `${old.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ')
}

function declarations(params: Params, prefix = ''): [string, Declaration][] {
  return Object.entries(params).flatMap(([name, { declaration }]) => {
    const nested = declaration.fields ?? declaration.item?.declaration.fields ?? {}
    return [[prefix + name, declaration], ...declarations(nested, `${prefix}${name}.`)]
  })
}

/** A module's documentation, in parts that the manual and `muster doc` lay out in their own ways. */
export function describeModule(module: Module, leaveOut: ReadonlySet<string> = new Set()) {
  const all = declarations(module.params).filter(([name]) => !leaveOut.has(name))
  const { aliases = [], collections = [], freeForm, notes = [], testedOnDecisionsOnly } = module
  const paragraphs = [
    [
      module.summary,
      aliases.length > 0 && `Also named ${aliases.map(code).join(', ')}.`,
      collections.length > 0 && `In ${collections.map(code).join(', ')}.`,
      freeForm && `Free-form text is ${code(freeForm)}.`,
    ]
      .filter(Boolean)
      .join(' '),
    ...notes,
    ...(testedOnDecisionsOnly ? ['Tested only on its decisions: no test runs the program that it drives.'] : []),
  ]
  const entries: Entry[] = all
    .filter(([, { refusal }]) => !refusal)
    .map(([name, declaration]) => ({ name, type: typeOf(declaration), about: about(declaration) }))
  const refused = all.flatMap(([name, { refusal }]) => (refusal ? [`${code(name)}: ${refusal}`] : []))
  return { paragraphs, entries, refused }
}

const table = (entries: readonly Entry[]) => [
  '| Parameter | Takes | |',
  '|---|---|---|',
  ...entries.map(
    ({ name, type, about }) =>
      `| ${[code(name), type, about].map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', '\\n')).join(' | ')} |`,
  ),
]

function section(title: string, { paragraphs, entries, refused }: ReturnType<typeof describeModule>): string {
  const blocks = [`## ${title}`, ...paragraphs]
  if (entries.length > 0) blocks.push(table(entries).join('\n'))
  if (refused.length > 0) blocks.push('Refused:', refused.map((line) => `- ${line}`).join('\n'))
  return blocks.join('\n\n')
}

const GENERATED = "<!-- Generated from the modules' declarations by `npm run docs`. -->"
const pageOf = (family: string) => `modules/${family.toLowerCase()}.md`

/** The parameters that nearly all of a family's modules share, such as AWS credentials, are listed once. */
function familyPage(family: string, modules: readonly Module[]): string {
  const usedBy = (name: string, param: unknown) => modules.filter(({ params }) => params[name] === param).length
  const all = modules.flatMap(({ params }) => Object.entries(params))
  const shared = Object.fromEntries(
    all.filter(([name, param]) => usedBy(name, param) >= Math.max(10, modules.length * 0.9)),
  )
  const names = new Set(Object.keys(shared))
  const [first] = modules
  const common =
    first && names.size > 0
      ? [section('Shared parameters', { ...describeModule({ ...first, params: shared }), paragraphs: [] })]
      : []
  const sections = modules.map((module) => section(module.name, describeModule(module, names)))
  return `${[GENERATED, `# ${family} modules`, ...common, ...sections].join('\n\n')}\n`
}

/** The manual's module pages, by their paths under docs/. */
export function referencePages(families: Families): Map<string, string> {
  const sorted = [...families].map(
    ([family, modules]) => [family, modules.toSorted((a, b) => (a.name < b.name ? -1 : 1))] as const,
  )
  const link = (family: string, { name }: Module) => `[${name}](${pageOf(family)}#${name})`
  const untested = sorted.flatMap(([family, modules]) =>
    modules.filter((module) => module.testedOnDecisionsOnly).map((module) => link(family, module)),
  )
  const index = [
    GENERATED,
    '# Modules',
    "Each takes Ansible's parameters and returns its result keys. A parameter is either honoured or refused by name. `muster doc MODULE` prints the same as these pages. For any other module, see [`--with-ansible`](from-ansible.md#modules-that-muster-lacks).",
    [
      '| Family | Modules |',
      '|---|---|',
      ...sorted.map(
        ([family, modules]) => `| ${family} | ${modules.map((module) => link(family, module)).join(', ')} |`,
      ),
    ].join('\n'),
    `Tested only on their decisions, with no test that runs the program they drive: ${untested.join(', ') || 'none'}.`,
  ]
  return new Map([
    ['modules.md', `${index.join('\n\n')}\n`],
    ...sorted.map(([family, modules]) => [pageOf(family), familyPage(family, modules)] as const),
  ])
}
