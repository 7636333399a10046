import { readFileSync } from 'node:fs'
import { isIPv6 } from 'node:net'
import { dirname } from 'node:path'
import type { Cloud } from '../../../aws/cloud.ts'
import { tagsOf, userTagsOf } from '../../../aws/tags.ts'
import { MusterError, type Problem } from '../../../core/errors.ts'
import { type Raw, type RawDict, toDict, type Variables } from '../../../core/value.ts'
import type { Inventory, InventoryPlugin } from '../../../inventory/inventory.ts'
import { type Scope, scopeWithoutHosts, withVariables } from '../../../jinja/scope.ts'
import { toText } from '../../../python/text.ts'
import { keyPosition } from '../../../yaml/positions.ts'
import { resourceFields } from '../results.ts'
import { type Attempt, composedVariables, memberships, safeName } from './constructed.ts'
import { hostnamesOf } from './hostnames.ts'
import { type Found, search } from './search.ts'
import { readSettings, type Settings } from './settings.ts'

export interface PluginOptions {
  /** Seen by the file's templates, and by its expressions under `use_extra_vars`. */
  readonly extraVars?: Variables | undefined
  readonly warn?: ((problem: Problem) => void) | undefined
  /** Under `plan`, a lookup must change nothing. */
  readonly readOnly?: boolean | undefined
}

/** amazon.aws.aws_ec2: a host for each instance. */
export function awsEc2Inventory(cloud: Cloud, options: PluginOptions = {}): InventoryPlugin {
  const { extraVars = new Map() } = options
  return async (config, file, inventory) => {
    const scope = emptyScope(file, options)
    const settings = readSettings(config, withVariables(scope, extraVars))
    const instances = await search(cloud, settings)
    const scopeWith = (...layers: Variables[]) =>
      [...layers, ...(settings.use_extra_vars ? [extraVars] : [])].reduce(withVariables, scope)
    const holders = new Map<string, string>()
    inventory.addGroup('aws_ec2')

    for (const instance of instances) {
      // The file's expressions may name one of muster's own tags, which the host's variables leave out.
      const variables = hostVariables(instance, settings, 'all tags')
      const names = hostnamesOf(instance, settings, scopeWith(variables)).map((name) =>
        // A colon would be read as a port, or as a separator in a host pattern.
        name.includes(':') && !isIPv6(name) ? safeName(name, settings) : name,
      )
      for (const name of new Set(settings.allow_duplicated_hosts ? names : names.slice(0, 1))) {
        const earlier = holders.get(name)
        if (earlier && !settings.allow_duplicated_hosts) {
          const message = `${earlier} and ${instance.InstanceId} are both named "${name}", so the inventory has only the second`
          scope.surroundings.warn({ severity: 'warning', message, at: keyPosition(config, 'hostnames') })
        }
        holders.set(name, instance.InstanceId)
        const own = new Map([['inventory_hostname', name]])
        const attempt = attempter(config, settings, name)
        const composed = composedVariables(settings, scopeWith(variables, own), attempt)
        addHost(
          inventory,
          name,
          new Map([...hostVariables(instance, settings, 'user tags'), ...composed]),
          memberships(settings, scopeWith(variables, own, composed), attempt),
        )
      }
    }
  }
}

function addHost(
  inventory: Inventory,
  name: string,
  variables: Variables,
  groups: ReturnType<typeof memberships>,
): void {
  inventory.addHost(name, variables)
  inventory.addToGroup(name, 'aws_ec2')
  for (const { group, parent } of groups) {
    inventory.addToGroup(name, group)
    if (parent) inventory.addChild(parent, group)
  }
}

function hostVariables(instance: Found, settings: Settings, shown: 'user tags' | 'all tags'): Map<string, Raw> {
  const tags = shown === 'all tags' ? tagsOf(instance) : userTagsOf(instance)
  const oldTags = settings.use_contrib_script_compatible_ec2_tag_keys ? [...tags] : []
  const all = [
    ...toDict(resourceFields(instance, shown)),
    ...oldTags.map(([key, value]) => [`ec2_tag_${key}`, value] as const),
  ]
  return new Map(all.map(([key, value]) => [settings.hostvars_prefix + toText(key) + settings.hostvars_suffix, value]))
}

function attempter(config: RawDict, { strict }: Settings, host: string): Attempt {
  return (setting, subject, work) => {
    try {
      return work()
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      if (!strict) return []
      const explanation = { at: keyPosition(config, setting), hint: error.hint, cause: error }
      throw new MusterError(`${setting} "${subject}" fails for the host ${host}: ${error.message}`, explanation)
    }
  }
}

function emptyScope(file: string, { warn = () => {}, readOnly = false }: PluginOptions): Scope {
  const baseFolder = dirname(file)
  return scopeWithoutHosts(new Map(), {
    baseFolder,
    searchPath: () => [baseFolder],
    readFile: (path: string) => readFileSync(path),
    readOnly,
    warn,
  })
}
