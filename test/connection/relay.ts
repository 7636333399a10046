import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { onTestFinished } from 'vitest'

/**
 * A loopback relay to a test host, which can fall silent, and counts how often the talk changes direction.
 * With `gatherMs`, what the host says in that time arrives in one piece, as it does for a busy controller.
 */
export async function relayTo({ address, port }, { listenPort = 0, gatherMs = 0 } = {}) {
  const links = []
  const relay = { port: 0, roundTrips: 0, freeze: () => links.map((link) => Object.assign(link, { frozen: true })) }
  let lastSpeaker = 'host'
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: address, port, noDelay: true })
    const link = { near, far, frozen: false }
    links.push(link)
    for (const [from, to, speaker] of [
      [near, far, 'muster'],
      [far, near, 'host'],
    ]) {
      from.on('error', () => {}).on('close', () => link.frozen || to.end())
      from.on('data', (chunk) => {
        if (speaker === 'muster' && lastSpeaker === 'host') relay.roundTrips++
        lastSpeaker = speaker
        if (gatherMs && speaker === 'host' && !to.writableCorked) {
          to.cork()
          setTimeout(() => to.uncork(), gatherMs)
        }
        if (!link.frozen) to.write(chunk)
      })
    }
  })
  await once(server.listen(listenPort, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const { near, far } of links) for (const socket of [near, far]) socket.destroy()
  })
  return Object.assign(relay, { port: server.address().port })
}
