import { tagOf } from '../../aws/tags.ts'
import { createConnections } from '../../connection/connections.ts'
import { BOOT_SECONDS } from '../../connection/host-connection.ts'
import { LoginFailure } from '../../connection/link.ts'
import { EXIT, type ExitCode, MusterError, problemOf, Unreachable } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { firstNames } from '../../core/lists.ts'
import { TAG } from '../../core/ownership.ts'
import { counted } from '../../report/stack-table.ts'
import { agrees, requireSomeoneToAsk } from '../../stack/consent.ts'
import { refuseNamesake } from '../../stack/find-stack.ts'
import { requireStoppable, startHosts, stopHosts } from '../../stack/power.ts'
import { showStack } from '../../stack/status.ts'
import { type Invocation, withInvocation } from '../invocation.ts'
import { matching } from './host-choice.ts'
import { notRunning, type Reachable, type ReachFlags, type StackLogins, stackLogins } from './stack-logins.ts'

interface Flags extends ReachFlags {
  readonly yes?: boolean | undefined
}

const NO_CRON =
  'The sandbox starts systemd\'s units again, but runs no @reboot job. "muster up" starts what a play started.\n'

/** The successors of an unfinished roll go with the hosts that they are to replace. */
function chosen(logins: StackLogins, { limit }: Flags): Reachable[] {
  refuseNamesake(logins)
  if (limit?.trim() === '')
    throw new MusterError('--limit is empty', { hint: 'Name a host or a group, or leave it out.' })
  const hosts = limit === undefined ? logins.hosts : matching(logins, limit)
  return [...hosts, ...logins.successors.filter(({ succeeds }) => hosts.some(({ id }) => id === succeeds))]
}

/** Shows how things stand afterwards, also where the work failed half way. */
async function thenShown(work: Promise<ExitCode>, file: string | undefined, flags: Flags, invocation: Invocation) {
  const exit = await work.catch((error) => {
    if (!(error instanceof MusterError)) throw error
    invocation.emit({ type: 'problem', problem: problemOf(error) })
    return EXIT.failed
  })
  await showStack({ ...flags, file }, invocation)
  return exit
}

export const stop = (file: string | undefined, flags: Flags) =>
  withInvocation(flags, async (invocation) => {
    const { emit } = invocation
    const asking = { ...invocation, yes: flags.yes ?? false }
    requireSomeoneToAsk(asking, 'stop')
    const logins = await stackLogins(file, flags, invocation)
    const hosts = chosen(logins, flags).filter(({ state }) => state !== 'stopped')
    await requireStoppable(hosts.filter(({ state }) => state !== 'stopping'))
    if (hosts.length > 0) {
      const resources = hosts.map(({ name, id, region }) => ({ kind: 'instance', name, id, region }))
      emit({ type: 'stopping', stack: logins.stack.name, resources })
      if (!(await agrees(asking, 'stop', `Stop ${counted(hosts.length, 'instance')}?`))) {
        emit({ type: 'notice', message: 'Nothing was stopped.' })
        return EXIT.badInput
      }
    }
    return thenShown(
      stopHosts(hosts).then(() => EXIT.done),
      file,
      flags,
      invocation,
    )
  })

export const start = (file: string | undefined, flags: Flags) =>
  withInvocation(flags, async (invocation) => {
    const hosts = chosen(await stackLogins(file, flags, invocation), flags).filter(({ state }) => state !== 'running')
    async function work(): Promise<ExitCode> {
      if (hosts.length === 0) return EXIT.done
      invocation.emit({ type: 'notice', message: `Starting ${firstNames(hosts, 8)}.` })
      await startHosts(hosts)
      // Their addresses have changed.
      const logins = await stackLogins(file, flags, invocation)
      const started = logins.hosts.filter(({ id }) => hosts.some((host) => host.id === id))
      const exit = await untilTheyAnswer(started, logins, invocation)
      if (started.some(({ id, publicIp }) => publicIp && hosts.find((host) => host.id === id)?.publicIp !== publicIp)) {
        invocation.emit({
          type: 'notice',
          message: 'Public addresses have changed. "muster up" brings plays and DNS records up to date.\n',
        })
      }
      if (invocation.sandbox) invocation.emit({ type: 'notice', message: NO_CRON })
      return exit
    }
    return thenShown(work(), file, flags, invocation)
  })

/** Only those that anyone has logged in to are waited for. One that refuses this machine's key has answered all the same. */
async function untilTheyAnswer(hosts: readonly Reachable[], { connecting }: StackLogins, { emit, signal }: Invocation) {
  const connections = createConnections(connecting)
  const knownAs = ({ settings }: Reachable) => connecting.instances.at(settings.address)
  const awaited = hosts.filter(
    (host) => !notRunning(host) && (tagOf(host.instance, TAG.hostKey) || knownAs(host)?.hostKey()),
  )
  const obstacles = new Map<string, LoginFailure>()
  const silent: Reachable[] = []
  const waits = awaited.map(async (host) => {
    try {
      await connections.get(host.settings).waitUntilReady({ timeoutSeconds: BOOT_SECONDS, signal })
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error
      if (error instanceof LoginFailure && error.stage === 'set-up') {
        if (!/Permission denied/.test(error.message)) obstacles.set(error.message, error)
        return
      }
      silent.push(host)
      emit({ type: 'problem', problem: { ...problemOf(error), message: `${host.name}: ${error.message}` } })
      await knownAs(host)?.showConsole?.()
    }
  })
  await Promise.all(waits).finally(() => connections.close())
  for (const { message, hint } of obstacles.values()) emit(warningEvent(`SSH was not waited for: ${message}`, hint))
  return silent.length > 0 ? EXIT.unreachable : EXIT.done
}
