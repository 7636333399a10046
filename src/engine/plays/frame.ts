import { dirname } from 'node:path'
import { type Condition, type Raw, Template, type Variables } from '../../core/value.ts'
import { type Block, type Keywords, type Role, type Settings, withDependencies } from '../../playbook/model.ts'
import { overriding } from './keywords.ts'

/** All that a step inherits from the play, roles, includes and blocks around it. */
export interface Frame {
  readonly keywords: Keywords
  readonly vars: Variables
  /** Role and include parameters, which outrank `set_fact`. */
  readonly parameters: Variables
  readonly when: readonly Condition[]
  readonly tags: readonly Raw[]
  readonly environment: readonly Raw[]
  readonly moduleDefaults: ReadonlyMap<string, Raw>
  /** The roles that led here, outermost first. */
  readonly roles: readonly Role[]
  readonly roleDefaults: Variables
  readonly roleVars: Variables
  /** The folder of the file that holds the step. */
  readonly folder: string
  /** A `rescue` further out will catch a failure here. */
  readonly rescuable: boolean
  /** An `always` further out has yet to run. */
  readonly beforeAlways: boolean
  readonly inHandler: boolean
  readonly includeDepth: number
}

export const NO_VARIABLES: Variables = new Map()

export const outermostFrame = (folder: string): Frame => ({
  keywords: {},
  vars: NO_VARIABLES,
  parameters: NO_VARIABLES,
  when: [],
  tags: [],
  environment: [],
  moduleDefaults: NO_VARIABLES,
  roles: [],
  roleDefaults: NO_VARIABLES,
  roleVars: NO_VARIABLES,
  folder,
  rescuable: false,
  beforeAlways: false,
  inHandler: false,
  includeDepth: 0,
})

/** Later maps win. */
export function overlay(...maps: Variables[]): Variables {
  const filled = maps.filter((map) => map.size > 0)
  return filled.length > 1 ? new Map(filled.flatMap((map) => [...map])) : (filled[0] ?? NO_VARIABLES)
}

function inheritKeywords(outer: Keywords, own: Keywords): Keywords {
  const keywords = { ...outer }
  for (const [name, value] of Object.entries(own) as [keyof Keywords, Raw][]) {
    // As in Ansible, `delegate_to: omit` means the host itself, whatever a block or role says.
    keywords[name] = name === 'delegate_to' ? value : overriding(value, outer[name])
  }
  return keywords
}

function inheritDefaults(outer: Variables, own: Variables): Variables {
  if (own.size === 0) return outer
  return overlay(outer, new Map([...own].map(([module, given]) => [module, overriding(given, outer.get(module))])))
}

export function enter(frame: Frame, settings: Settings): Frame {
  return {
    ...frame,
    keywords: inheritKeywords(frame.keywords, settings.keywords),
    vars: overlay(frame.vars, settings.vars),
    when: [...frame.when, ...settings.when],
    tags: [...frame.tags, ...settings.tags],
    environment: [...frame.environment, ...settings.environment],
    moduleDefaults: inheritDefaults(frame.moduleDefaults, settings.moduleDefaults),
    folder: dirname(settings.at.file),
  }
}

/** A parameter that names itself, as in `include: web.yml size={{ size }}`. Old releases worked it out where it stood. */
export class HandedOn extends Template {
  readonly around: Frame

  constructor({ text, at }: Template, around: Frame) {
    super(text, at)
    this.around = around
  }
}

/** The parameters in force under an include or a role that is given these. */
export function parametersWithin(around: Frame, given: Variables): Variables {
  const handed = [...given].map(([name, raw]): [string, Raw] => {
    const namesItself = raw instanceof Template && raw.text.match(/(?<![.\w'"])\w+/g)?.includes(name)
    return [name, namesItself ? new HandedOn(raw, around) : raw]
  })
  return overlay(around.parameters, new Map(handed))
}

export function enterBlock(frame: Frame, block: Block): Frame {
  return { ...enter(frame, block), parameters: parametersWithin(frame, block.parameters ?? NO_VARIABLES) }
}

/** A role's defaults or variables, over those of the roles that it depends on. */
export function exported(role: Role, kind: 'defaults' | 'vars'): Variables {
  return overlay(...withDependencies(role).map((each) => each[kind]))
}

export function enterRole(frame: Frame, role: Role, parameters: Variables): Frame {
  return {
    ...frame,
    roles: [...frame.roles, role],
    roleDefaults: overlay(exported(role, 'defaults'), frame.roleDefaults, role.defaults),
    roleVars: overlay(frame.roleVars, exported(role, 'vars')),
    parameters: parametersWithin(frame, parameters),
  }
}
