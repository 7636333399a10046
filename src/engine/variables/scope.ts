import type { Raw, Variables } from '../../core/value.ts'
import { mergeRaw } from '../../inventory/merge.ts'
import { expand } from '../../jinja/index.ts'
import type { Scope, Surroundings } from '../../jinja/scope.ts'
import { type Frame, HandedOn } from '../plays/frame.ts'
import type { Stage } from '../plays/stage.ts'
import { connectionVariables } from './connection-variables.ts'
import type { HostRecord } from './host-records.ts'
import { magicVariables } from './magic-variables.ts'
import { surroundingsOf } from './surroundings.ts'
import { varsFiles } from './vars-files.ts'

/** One source of variables. */
export interface Layer {
  get(name: string): Raw | undefined
  keys(): Iterable<string>
}

/** The variables of a step on a host, or of the play itself where there is no host. */
export function scopeOf(stage: Stage, frame: Frame, host: string | undefined): Scope {
  const { run, play } = stage
  const record = host === undefined ? undefined : run.hosts.of(host)
  const surroundings = surroundingsOf(stage, frame)
  const magic = magicVariables(stage, frame, host, () => scope)
  const overFiles = [magic, run.extraVars, parametersLayer(stage, frame, host), record?.set, record?.included]
  const inPlay = [frame.vars, frame.roleVars, stage.roleVars]
  const underFiles = [stage.prompted, play.vars, record?.facts, inventoryLayer(stage, host)]
  const defaults = [frame.roleDefaults, stage.roleDefaults, run.configured, environmentLayer(frame)]
  const build = (files: Variables[]) =>
    layered(stage, [...overFiles, ...inPlay, ...files, ...underFiles, ...defaults], surroundings, record)
  const declared = build(varsFiles(stage, build))
  const implied = host === undefined ? undefined : connectionVariables(run, frame, host, declared)
  const scope: Scope = {
    ...declared,
    get(name) {
      const value = declared.get(name)
      return value === undefined ? implied?.get(name) : value
    },
    names: () => new Set([...declared.names(), ...(implied?.keys() ?? [])]),
  }
  return scope
}

function parametersLayer(stage: Stage, { parameters }: Frame, host: string | undefined): Layer {
  function get(name: string): Raw | undefined {
    const raw = parameters.get(name)
    return raw instanceof HandedOn && stage.run.loader.isOld() ? expand(raw, scopeOf(stage, raw.around, host)) : raw
  }
  return { get, keys: () => parameters.keys() }
}

/** Ansible shows the `environment` keywords as a variable. One of the user's own by that name comes first. */
const environmentLayer = ({ environment }: Frame): Layer => ({
  get: (name) => (name === 'environment' ? [...environment] : undefined),
  keys: () => ['environment'],
})

const hostScopes = new WeakMap<Stage, Map<string, Scope>>()

/** A host's variables outside any play, as `hostvars` shows them. One scope a host lets templates see a cycle. */
export function hostScope(stage: Stage, host: string): Scope {
  const known = hostScopes.get(stage) ?? new Map<string, Scope>()
  hostScopes.set(stage, known)
  const scope = known.get(host) ?? newHostScope(stage, host)
  known.set(host, scope)
  return scope
}

function newHostScope(stage: Stage, host: string): Scope {
  const record = stage.run.hosts.of(host)
  const magic = magicVariables(stage, undefined, host, () => scope)
  const layers = [magic, stage.run.extraVars, record.set, record.included, record.facts, inventoryLayer(stage, host)]
  const scope = layered(stage, layers, surroundingsOf(stage, stage.frame), record)
  return scope
}

function inventoryLayer({ run, play }: Stage, host: string | undefined): Layer | undefined {
  if (host === undefined) return undefined
  const current = () => run.inventory.variablesOf(host, play.folder)
  return { get: (name) => current().get(name), keys: () => current().keys() }
}

/** The first layer that has a name wins. */
function layered(
  { run }: Stage,
  maybeLayers: readonly (Layer | undefined)[],
  surroundings: Surroundings,
  record: HostRecord | undefined,
): Scope {
  const layers = maybeLayers.filter((layer) => layer !== undefined)
  const first = (name: string) => {
    for (const layer of layers) {
      const value = layer.get(name)
      if (value !== undefined) return value
    }
    return undefined
  }
  const all = (name: string) => {
    const values = layers.map((layer) => layer.get(name)).filter((value) => value !== undefined)
    return values.length > 0 ? values.reduceRight((under, over) => mergeRaw(under, over)) : undefined
  }
  return {
    surroundings,
    get: run.config.hashBehaviour === 'merge' ? all : first,
    names: () => new Set(layers.flatMap((layer) => [...layer.keys()])),
    isAuthored(name) {
      const holder = layers.find((layer) => layer.get(name) !== undefined)
      const holdsLoopItems = holder?.get('ansible_loop_var') !== undefined
      return holder !== record?.set && holder !== record?.facts && !holdsLoopItems && !run.inventory.isDynamic(name)
    },
  }
}
