import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { trustingOnly } from '../../connection/ssh/fingerprint.ts'
import { EXIT, MusterError } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { plainCloud } from '../../stack/context.ts'
import { settingsOfHost } from '../../stack/file/host-settings.ts'
import { allVariables } from '../../stack/fleet/host-variables.ts'
import { type Invocation, withInvocation } from '../invocation.ts'
import { prepare } from '../prepare.ts'
import { takeStack } from './host-choice.ts'
import { type Exported, INVENTORY_FORMATS, type InventoryFormat, isInert, variablesOf } from './inventory-formats.ts'
import { type Query, queryInventory } from './inventory-query.ts'
import { sourceOf } from './stack-inventory.ts'
import { notRunning, type Reachable, type ReachFlags, type StackLogins, stackLogins } from './stack-logins.ts'

interface Flags extends ReachFlags, Query {
  readonly format?: InventoryFormat | undefined
}

/** `words` are a stack's file, and the group for `--graph`. */
export const inventory = (words: readonly string[], flags: Flags) =>
  withInvocation(flags, async (invocation) => {
    const isQuery = flags.graph || flags.list || flags.host !== undefined
    const [file, [group, ...more]] = isQuery ? takeStack(words, flags) : [words[0], words.slice(1)]
    if ((group !== undefined && !flags.graph) || more.length > 0) {
      throw new MusterError(`unexpected argument "${more[0] ?? group}"`, { hint: 'Only --graph takes a group.' })
    }
    if (!isQuery && (flags.inventory || flags.limit)) {
      throw new MusterError('which view of the inventory?', { hint: 'Add --graph, --list or --host NAME.' })
    }
    const ofStack = !isQuery || file !== undefined || flags.stack !== undefined
    const hosts = ofStack ? exported(await stackLogins(file, flags, invocation), invocation) : undefined
    if (!isQuery) {
      process.stdout.write(INVENTORY_FORMATS[flags.format ?? 'ini'](hosts ?? []))
      return EXIT.done
    }
    const source = hosts && sourceOf(hosts.map((host) => ({ ...host, name: host.host, variables: variablesOf(host) })))
    const prepared = await prepare([], flags, invocation, { mode: 'plan', cloud: plainCloud(invocation, true), source })
    process.stdout.write(queryInventory(prepared.inventory, { ...flags, group }))
    return EXIT.done
  })

function exported(logins: StackLogins, { emit }: Invocation): Exported[] {
  for (const stopped of logins.hosts.flatMap((host) => notRunning(host) ?? [])) {
    emit(warningEvent(`${stopped}, so it is left out`))
  }
  return logins.hosts.filter((host) => !notRunning(host)).map((host) => withPinnedKey(host, logins))
}

/** Gives other tools the pinned key under the instance's id, so that they too are safe from recycled addresses. */
function withPinnedKey(host: Reachable, logins: StackLogins): Exported {
  const { name, id, groups, settings, hostKeyFile, jumpHost } = host
  const known = logins.connecting.instances.at(settings.address)
  const key = known?.hostKey()
  const knownHosts = join(dirname(dirname(hostKeyFile)), 'known-hosts', id)
  mkdirSync(dirname(knownHosts), { recursive: true, mode: 0o700 })
  if (key) writeFileSync(knownHosts, `${id} ${key}\n`)
  const unpinned = known?.sharedFingerprint
    ? trustingOnly(known.sharedFingerprint)
    : ['StrictHostKeyChecking=accept-new']
  const options = [
    `HostKeyAlias=${id}`,
    `UserKnownHostsFile=${/\s/.test(knownHosts) ? `"${knownHosts}"` : knownHosts}`,
    ...(key ? ['StrictHostKeyChecking=yes'] : unpinned),
  ]
  const sshArguments = [...options.flatMap((option) => ['-o', option]), ...settings.sshArguments]
  const keyFile = withoutPercent(settings.keyFile, `${knownHosts}.key`)
  const all = allVariables(host, settingsOfHost(logins.given, name).variables)
  const variables = new Map([...all].filter(([name, value]) => /^[A-Za-z_]\w*$/.test(name) && isInert(value)))
  const jump = jumpHost && withPinnedKey(jumpHost, logins)
  return { ...settings, keyFile, host: name, groups, variables, sshArguments, jump }
}

/** A generated key's name has a `%`, which ssh would expand when Ansible passes it on. So it goes by a link. */
function withoutPercent(keyFile: string | undefined, link: string): string | undefined {
  if (!keyFile?.includes('%') || keyFile.startsWith('~')) return keyFile
  rmSync(link, { force: true })
  symlinkSync(resolve(keyFile), link)
  return link
}
