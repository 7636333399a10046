import type { Instance } from '@aws-sdk/client-ec2'
import { unwrittenTagsOf } from '../../aws/ec2/batch-tag.ts'
import { instanceName, instances, isLive } from '../../aws/ec2/instance.ts'
import { ec2Service } from '../../aws/ec2/service.ts'
import { MOST_TAGS, type Tags, tagList, tagOf, tagsOf } from '../../aws/tags.ts'
import type { KnownInstances, Login } from '../../connection/known-instances.ts'
import { parseSshArguments } from '../../connection/ssh/arguments.ts'
import { fingerprintOf } from '../../connection/ssh/fingerprint.ts'
import { MusterError } from '../../core/errors.ts'
import { type Emit, warningEvent } from '../../core/events.ts'
import { firstFew } from '../../core/lists.ts'
import { TAG } from '../../core/ownership.ts'
import { asNumber, type Variables } from '../../core/value.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import { CONNECTION_VARIABLES, type Setting, VIA_VARIABLE } from '../../playbook/connection-settings.ts'
import { splitWords } from '../../words/shell-words.ts'
import type { ListedRegion } from '../find-stack.ts'
import { instancesIn } from '../owned.ts'
import type { StateFolder } from '../state/state-folder.ts'
import { type HostIdentity, hostTagsOf, identityIn, JUMP_HOST, taggedHost } from './host-tags.ts'
import { keptVariables } from './host-variables.ts'

/** An instance as the run's inventory has it. It may stand there under several names. */
export interface InventoryHost {
  readonly names: string[]
  readonly groups: Set<string>
  readonly login: Login
  /** Its `ProxyJump`. */
  readonly jump: string | undefined
  /** Those that were given with the host itself. */
  readonly variables: Variables
}

/** By the instance's id. */
export function inventoryHosts(known: KnownInstances, inventory: Inventory, playFolder: string) {
  const byId = new Map<string, InventoryHost>()
  for (const name of inventory.hosts()) {
    const variables = inventory.variablesOf(name, playFolder)
    const login = declaredLogin(name, variables)
    const id = known.at(login.address)?.id
    if (id === undefined) continue
    const earlier = byId.get(id)
    const groups = new Set([...(earlier?.groups ?? []), ...inventory.groupsOf(name)])
    byId.set(id, {
      names: [...(earlier?.names ?? []), name],
      groups,
      login,
      jump: declaredJumpHost(variables),
      variables: inventory.ownVariablesOf(name),
    })
  }
  return byId
}

/** Keeps each instance's groups for `muster ssh` and the like, and a login for those that no play connected to. */
export function rememberHosts(state: StateFolder, hosts: ReadonlyMap<string, InventoryHost>): void {
  for (const [id, { groups, login, variables }] of hosts) {
    const earlier = state.host(id)
    const firstKeyFile = earlier.firstKeyFile ?? earlier.login?.keyFile
    state.noteHost(id, {
      groups: [...groups],
      variables: keptVariables(variables),
      firstKeyFile,
      ...(earlier.reached ? {} : { login }),
    })
  }
}

interface Tagging {
  readonly whole: boolean
  /** The tags that this run has written already, by the instance's id. */
  readonly written: ReadonlyMap<string, Tags>
  /** Hundreds of calls are not worth waiting for after an interrupt, and a batch's own tag says all that is needed. */
  readonly hurried: boolean
  readonly newPins: ReadonlyMap<string, Promise<boolean>>
  /** What a stack file says of access to its hosts. */
  readonly access: Pick<HostIdentity, 'admitsCallers' | 'hasTeamKeys'>
  readonly emit: Emit
}

/** Writes on each instance what other machines need to know of it, in one call. A failure here only warns. */
export async function tagHosts(
  { session, state, owned }: ListedRegion,
  hosts: ReadonlyMap<string, InventoryHost>,
  { whole, written, hurried, newPins, access, emit }: Tagging,
): Promise<void> {
  const unrecorded = new Map<string, string[]>()
  const note = (why: string, name: string) => unrecorded.set(why, [...(unrecorded.get(why) ?? []), name])

  function identityOf(instance: Instance, host: InventoryHost): HostIdentity {
    const { login = host.login } = state.host(instances.idOf(instance))
    // A run that stopped short has not been through every group_by, nor worked out every login.
    const earlier = whole ? undefined : identityIn(instance)
    const jump = jumpHostIn(() => login.sshArguments) ?? host.jump
    const via = login.via ?? (jump && hostAt(jump))
    return {
      admitsCallers: access.admitsCallers,
      hasTeamKeys: access.hasTeamKeys || (!whole && taggedHost(instance).hasTeamKeys),
      port: login.port ?? earlier?.port,
      name: host.names.includes(login.host) ? login.host : host.login.host,
      groups: [...new Set([...host.groups, ...(earlier?.groups ?? [])])],
      user: login.user ?? earlier?.user,
      ...(via ? { via } : jump ? { jump } : { via: earlier?.via, jump: earlier?.jump }),
    }
  }

  /** A jump host of the stack's goes by its name, since its address changes when it is stopped or replaced. */
  function hostAt(jump: string): string | undefined {
    const isSameLogin = ({ host, user, address, port }: Login) =>
      host !== address && jump === `${user ? `${user}@` : ''}${address}${port ? `:${port}` : ''}`
    return [...hosts.values()].find(({ login }) => isSameLogin(login))?.login.host
  }

  /** An older pin never overwrites the tag, which a colleague may have written since. */
  async function hostKeyTag(instance: Instance): Promise<[string, string][]> {
    const id = instances.idOf(instance)
    const isDue = newPins.has(id) ? !hurried && !(await newPins.get(id)) : !tagOf(instance, TAG.hostKey)
    const pin = isDue && hosts.has(id) && state.hostKey(id)
    return pin ? [[TAG.hostKey, fingerprintOf(pin)]] : []
  }

  async function tag(instance: Instance): Promise<void> {
    const id = instances.idOf(instance)
    const host = hosts.get(id)
    const implied = written.has(id) ? new Map<string, string>() : unwrittenTagsOf(instance)
    const { tags: ofHost, leftOut } = host ? hostTagsOf(identityOf(instance, host)) : { tags: [], leftOut: [] }
    // The fingerprint is the first to go where an instance has no room for more tags.
    const hasRoom = new Map([...tagsOf(instance), ...ofHost]).set(TAG.hostKey, '').size <= MOST_TAGS
    const ofKey = await hostKeyTag(instance)
    if (!hasRoom && ofKey.length > 0) note('it has no room for the tag with its host key', instanceName(instance))
    const tags = [...ofHost, ...(hasRoom ? ofKey : [])]
    const isThere = tags.every(([key, value]) => (written.get(id)?.get(key) ?? tagOf(instance, key)) === value)
    if (implied.size > 0 ? hurried : isThere) return
    if (leftOut.length > 0) note(`a tag has no room for ${firstFew(leftOut, 3)}`, instanceName(instance))
    await session
      .api(ec2Service)
      .call('CreateTags', { Resources: [id], Tags: tagList([...implied, ...tags]) })
      .catch((error) => {
        if (!(error instanceof MusterError)) throw error
        note(error.message, instanceName(instance))
      })
  }

  await Promise.all(instancesIn(owned).filter(isLive).map(tag))
  for (const [why, names] of unrecorded) {
    const hint = 'From another machine, such a host may go by its Name tag, and "--limit" may leave it alone.'
    emit(warningEvent(`the host of ${firstFew(names, 3)} is not recorded in full: ${why}`, hint))
  }
}

const given = (variables: Variables, setting: Setting) =>
  CONNECTION_VARIABLES[setting].map((name) => variables.get(name))
const textOf = (variables: Variables, setting: Setting) =>
  given(variables, setting).find((value) => typeof value === 'string')

function declaredLogin(host: string, variables: Variables): Login {
  const via = variables.get(VIA_VARIABLE)
  return {
    host,
    address: textOf(variables, 'host') ?? host,
    port: given(variables, 'port').map(asNumber).find(Boolean),
    user: textOf(variables, 'remote_user'),
    keyFile: textOf(variables, 'private_key_file'),
    sshArguments: [],
    via: typeof via === 'string' && via !== host ? via : undefined,
  }
}

const declaredJumpHost = (variables: Variables) =>
  jumpHostIn(() =>
    (['ssh_args', 'ssh_common_args', 'ssh_extra_args'] as const).flatMap((setting) =>
      splitWords(textOf(variables, setting) ?? ''),
    ),
  )

/** Arguments that cannot be read are reported by the login that uses them. */
function jumpHostIn(words: () => readonly string[]): string | undefined {
  try {
    const jump = parseSshArguments(words()).options.get('proxyjump')?.[0]
    return jump !== 'none' && JUMP_HOST.test(jump ?? '') ? jump : undefined
  } catch {
    return undefined
  }
}
