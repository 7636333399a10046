import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import type { Socket } from 'node:net'
import { messageOf } from '../../core/errors.ts'
import type { BootingInstance } from '../ec2/machines.ts'
import { type Account, addLoginUsers, asAccount, authorizeKey, readAccount } from './accounts.ts'
import type { Ground } from './ground.ts'
import { createNamespaces, type Namespaces } from './namespaces.ts'
import { addInterface, connectInside } from './network.ts'
import { runScript } from './run-script.ts'
import { awaitBoot, startServices, stopServices } from './systemd.ts'
import { runUserData } from './user-data.ts'
import { attachVolume, type Contents, detachVolume } from './volumes.ts'

export interface Machine {
  readonly privateAddress: string
  /** Settles when user data has run, with what went wrong. */
  readonly userDataErrors: Promise<readonly string[]>
  authorize(key: string): Promise<unknown>
  account(user: string): Promise<Account | undefined>
  start(account: Account, variables: Record<string, string>, command: string[]): ChildProcessWithoutNullStreams
  /** Connects from inside the machine. */
  connect(address: string, port: number): Promise<Socket>
  /** The address that its /etc/hosts gives a name. */
  resolve(name: string): Promise<string | undefined>
  attach(volumeId: string, contents: Contents): Promise<unknown>
  detach(volumeId: string): Promise<Contents>
  powerOn(): Promise<unknown>
  powerOff(): Promise<void>
  destroy(): Promise<void>
}

/** What the rest of the sandbox does for a machine. */
export interface Surroundings {
  /** Gives the network namespace of this process an eth0, if it can. */
  plugIn(pid: string): Promise<unknown>
  /** For each login, and for user data. */
  variables(): Record<string, string>
}

export class SystemdFailure extends Error {}

// The sandbox takes any AMI id, so it cannot know which of these a playbook expects.
const USUAL_LOGIN_USERS = ['ubuntu', 'ec2-user', 'admin', 'centos']

const NAME_MACHINE = `
echo "$1" > /etc/hostname
printf '127.0.0.1 localhost\\n%s %s\\n' "$2" "$1" > /etc/hosts
tr -d - < /proc/sys/kernel/random/uuid > /etc/machine-id
hostname "$1" 2> /dev/null || echo "$1" > /proc/sys/kernel/hostname || :
`

function blameSystemd(cause: unknown): never {
  throw new SystemdFailure(messageOf(cause), { cause })
}

export async function bootMachine(
  ground: Ground,
  instance: BootingInstance,
  surroundings: Surroundings,
  withSystemd: boolean,
): Promise<Machine> {
  const { privateAddress, loginUser, authorizedKey, userData } = instance
  const creating = createNamespaces(ground, withSystemd)
  const namespaces = await (withSystemd ? creating.catch(blameSystemd) : creating)
  const users = [...new Set([loginUser, ...USUAL_LOGIN_USERS])]
  const authorize = (key: string) => authorizeKey(namespaces, users, key)
  try {
    await runScript(namespaces, NAME_MACHINE, [`ip-${privateAddress.replaceAll('.', '-')}`, privateAddress])
    await surroundings.plugIn(namespaces.pid)
    await addInterface(namespaces, privateAddress, instance.vpc.blocks)
    await addLoginUsers(namespaces, ground.kind, users)
    if (authorizedKey) await authorize(authorizedKey)
    if (withSystemd) {
      namespaces.startSystemd()
      await awaitBoot(namespaces).catch(blameSystemd)
    }
  } catch (error) {
    await namespaces.destroy()
    throw error
  }
  // As on EC2, logins are open while it runs. It is cut short if the machine goes away.
  const userDataErrors = runUserData(withVariables(namespaces, surroundings.variables()), userData).catch(() => [])
  if (!userData) await userDataErrors
  return {
    privateAddress,
    userDataErrors,
    authorize,
    account: (user) => readAccount(namespaces, user),
    start: (account, variables, command) =>
      namespaces.enter(asAccount(account, ground.kind, { ...surroundings.variables(), ...variables }, command)),
    // Where it lacks its private address, any loopback address but 127.0.0.1 serves as well.
    connect: (address, port) =>
      connectInside(namespaces, address === privateAddress ? [address, '127.0.0.2'] : [address], port),
    resolve: async (name) => /^\S+/.exec(await runScript(namespaces, 'getent hosts -- "$1" || :', [name]))?.[0],
    attach: (id, contents) => attachVolume(namespaces, id, contents),
    detach: (id) => detachVolume(namespaces, id),
    powerOn: async () => withSystemd && startServices(namespaces),
    async powerOff() {
      if (withSystemd) await stopServices(namespaces)
      await namespaces.endPrograms()
    },
    destroy: namespaces.destroy,
  }
}

const withVariables = (namespaces: Namespaces, variables: Record<string, string>): Namespaces => ({
  ...namespaces,
  enter: (command) => namespaces.enter(['env', ...Object.entries(variables).map((pair) => pair.join('=')), ...command]),
})
