import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { EXIT } from '../core/errors.ts'
import { warningEvent } from '../core/events.ts'
import { type Exported, INVENTORY_FORMATS, type InventoryFormat } from './inventory-formats.ts'
import { withInvocation } from './invocation.ts'
import { notRunning, type Reachable, type ReachFlags, type StackLogins, stackLogins } from './stack-logins.ts'

export const inventory = (file: string | undefined, format: InventoryFormat, flags: ReachFlags) =>
  withInvocation(flags, async (invocation) => {
    const logins = await stackLogins(file, flags, invocation)
    for (const stopped of logins.hosts.flatMap((host) => notRunning(host) ?? [])) {
      invocation.emit(warningEvent(`${stopped}, so it is left out`))
    }
    const hosts = logins.hosts.filter((host) => !notRunning(host)).map((host) => withPinnedKey(host, logins))
    process.stdout.write(INVENTORY_FORMATS[format](hosts))
    return EXIT.done
  })

/** Gives other tools the pinned key under the instance's id, so that they too are safe from recycled addresses. */
function withPinnedKey(host: Reachable, logins: StackLogins): Exported {
  const { name, id, groups, settings, hostKeyFile, jumpHost } = host
  const key = logins.connecting.instances.at(settings.address)?.hostKey()
  const knownHosts = join(dirname(dirname(hostKeyFile)), 'known-hosts', id)
  mkdirSync(dirname(knownHosts), { recursive: true, mode: 0o700 })
  if (key) writeFileSync(knownHosts, `${id} ${key}\n`)
  const options = [
    `HostKeyAlias=${id}`,
    `UserKnownHostsFile=${/\s/.test(knownHosts) ? `"${knownHosts}"` : knownHosts}`,
    `StrictHostKeyChecking=${key ? 'yes' : 'accept-new'}`,
  ]
  const sshArguments = [...options.flatMap((option) => ['-o', option]), ...settings.sshArguments]
  const keyFile = withoutPercent(settings.keyFile, `${knownHosts}.key`)
  return { ...settings, keyFile, host: name, groups, sshArguments, jump: jumpHost && withPinnedKey(jumpHost, logins) }
}

/** A generated key's name has a `%`, which ssh would expand when Ansible passes it on. So it goes by a link. */
function withoutPercent(keyFile: string | undefined, link: string): string | undefined {
  if (!keyFile?.includes('%') || keyFile.startsWith('~')) return keyFile
  rmSync(link, { force: true })
  symlinkSync(resolve(keyFile), link)
  return link
}
