// The sandbox's background process: an EC2 endpoint, its machines, and the socket through which muster reaches them.
import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import type { Socket } from 'node:net'
import { join } from 'node:path'
import { codeOf, messageOf } from '../core/errors.ts'
import { type Claim, claimSocket } from './control-socket.ts'
import { faultsNamed } from './ec2/faults.ts'
import { type Ec2Server, startEc2 } from './ec2/server.ts'
import { connectError } from './machine/network.ts'
import { prepareMachines } from './machine/prepare.ts'
import { type Dial, type Request, receive, type Settings, type Status, send } from './protocol.ts'
import { createRehearsal } from './rehearsal.ts'
import { comesFromThisUser } from './same-user.ts'

type Serve = (socket: Socket) => Promise<unknown>

const WATCH_EVERY_MS = 1000

/** Settles once the folder has a sandbox that answers, and says whether that is this process. */
export async function runDaemon(folder: string, settings: Settings): Promise<boolean> {
  let starting: Promise<Serve> | undefined
  const claim = await claimSocket(folder, (socket) => {
    socket.on('error', () => {})
    starting?.then((serve) => serve(socket)).catch(() => socket.destroy())
  })
  if (!claim) return false

  const imageFolder = join(folder, 'image')
  process.on('exit', () => {
    if (claim.held()) rmSync(imageFolder, { recursive: true, force: true })
    claim.release()
  })
  starting = start(imageFolder, settings, claim)
  await starting
  return true
}

async function start(imageFolder: string, settings: Settings, claim: Claim): Promise<Serve> {
  const maker = settings.apiOnly ? undefined : await prepareMachines(imageFolder)
  const rehearsal = maker && createRehearsal(maker, () => ec2)
  const { bootSeconds, faults, idleSeconds } = settings
  const ec2: Ec2Server = await startEc2({
    ...{ bootSeconds, faults: faultsNamed(faults), admits: comesFromThisUser, pretendsGroups: true },
    ...{ machines: rehearsal?.fleet, checksHealth: rehearsal !== undefined },
  })
  rehearsal?.begin()
  const fixed = {
    pid: process.pid,
    endpoint: ec2.endpoint,
    stateKey: randomUUID(),
    machines: maker?.ground.kind ?? 'none',
    settings,
  } as const
  const status = async (): Promise<Status> => ({
    ...fixed,
    instances: ec2.instanceCounts(),
    resources: ec2.resourceCounts(),
    ...((await rehearsal?.status()) ?? { troubles: [] }),
  })

  async function stop(): Promise<never> {
    await ec2.close()
    await rehearsal?.fleet.destroyAll()
    process.exit(0)
  }

  let lastUse = performance.now()
  function noteUse(): void {
    lastUse = performance.now()
  }
  ec2.onCall(noteUse)
  setInterval(() => {
    if (Object.entries(ec2.instanceCounts()).some(([state, count]) => state !== 'terminated' && count > 0)) noteUse()
    if (!claim.held() || performance.now() - lastUse > idleSeconds * 1000) void stop()
  }, WATCH_EVERY_MS)
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop)

  async function dial(socket: Socket, wanted: Dial): Promise<unknown> {
    try {
      if (!rehearsal && ec2.instanceAt(wanted.host)) throw connectError('ECONNREFUSED', wanted.host, wanted.port)
      const take = await rehearsal?.dial(wanted)
      if (!take) return send(socket, { outcome: 'not-ours' }).destroySoon()
      send(socket, { outcome: 'open' })
      return take(socket)
    } catch (error) {
      return send(socket, { outcome: 'failed', code: codeOf(error), message: messageOf(error) }).destroySoon()
    }
  }

  return async (socket) => {
    const request = await receive<Request>(socket)
    if (!request) return socket.destroy()
    if (request.ask === 'dial') return dial(socket, request)
    if (request.ask === 'internet') rehearsal?.openInternet(request.proxies)
    send(socket, await status())
    // The socket stays open until this process has gone, and so tells the client when that is.
    return request.ask === 'stop' ? stop() : socket.destroySoon()
  }
}
