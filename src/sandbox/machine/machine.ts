import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import type { Socket } from 'node:net'
import type { BootingInstance } from '../ec2/machines.ts'
import { type Account, addLoginUsers, asAccount, authorizeKey, readAccount } from './accounts.ts'
import type { Image } from './image.ts'
import type { MachineKind } from './kind.ts'
import { createNamespaces } from './namespaces.ts'
import { addInterface, connectInside } from './network.ts'
import { runScript } from './run-script.ts'
import { runUserData } from './user-data.ts'

export interface Machine {
  readonly privateAddress: string
  /** Settles when user data has run, with what went wrong. */
  readonly userDataErrors: Promise<readonly string[]>
  authorize(key: string): Promise<unknown>
  account(user: string): Promise<Account | undefined>
  start(account: Account, variables: Record<string, string>, command: string[]): ChildProcessWithoutNullStreams
  /** Connects from inside the machine. */
  connect(address: string, port: number): Promise<Socket>
  powerOff(): Promise<void>
  destroy(): Promise<void>
}

// The sandbox takes any AMI id, so it cannot know which of these a playbook expects.
const USUAL_LOGIN_USERS = ['ubuntu', 'ec2-user', 'admin', 'centos']

const NAME_MACHINE = `
echo "$1" > /etc/hostname
printf '127.0.0.1 localhost\\n%s %s\\n' "$2" "$1" > /etc/hosts
tr -d - < /proc/sys/kernel/random/uuid > /etc/machine-id
hostname "$1" 2> /dev/null || echo "$1" > /proc/sys/kernel/hostname || :
`

export async function bootMachine(image: Image, kind: MachineKind, instance: BootingInstance): Promise<Machine> {
  const { privateAddress, loginUser, authorizedKey, userData } = instance
  const namespaces = await createNamespaces(image, kind)
  const users = [...new Set([loginUser, ...USUAL_LOGIN_USERS])]
  const authorize = (key: string) => authorizeKey(namespaces, users, key)
  try {
    await runScript(namespaces, NAME_MACHINE, [`ip-${privateAddress.replaceAll('.', '-')}`, privateAddress])
    await addInterface(namespaces, privateAddress)
    await addLoginUsers(namespaces, kind, users)
    if (authorizedKey) await authorize(authorizedKey)
  } catch (error) {
    await namespaces.destroy()
    throw error
  }
  // As on EC2, logins are open while it runs. It is cut short if the machine goes away.
  const userDataErrors = runUserData(namespaces, userData).catch(() => [])
  if (!userData) await userDataErrors
  return {
    privateAddress,
    userDataErrors,
    authorize,
    account: (user) => readAccount(namespaces, user),
    start: (account, variables, command) => namespaces.enter(asAccount(account, kind, variables, command)),
    // Where it lacks its private address, any loopback address but 127.0.0.1 serves as well.
    connect: (address, port) =>
      connectInside(namespaces, address === privateAddress ? [address, '127.0.0.2'] : [address], port),
    powerOff: namespaces.endPrograms,
    destroy: namespaces.destroy,
  }
}
