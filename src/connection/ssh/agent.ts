import { connect } from 'node:net'
import ssh2, { type BaseAgent, type ParsedKey } from 'ssh2'

const LIST_IDENTITIES = Buffer.from([0, 0, 0, 1, 11])
const PATIENCE_MS = 5000

/** The public keys that an agent holds, in SSH's wire format. ssh2's own list leaves out those that it cannot use. */
export async function agentKeys(socketPath: string): Promise<Buffer[]> {
  const socket = connect(socketPath).setTimeout(PATIENCE_MS, () => socket.destroy())
  socket.write(LIST_IDENTITIES)
  let reply = Buffer.alloc(0)
  try {
    for await (const chunk of socket) {
      reply = Buffer.concat([reply, chunk])
      if (reply.length >= 4 && reply.length >= 4 + reply.readUInt32BE(0)) break
    }
    const keysAndComments: Buffer[] = []
    for (let offset = 9; offset < reply.length; offset += 4 + reply.readUInt32BE(offset)) {
      keysAndComments.push(reply.subarray(offset + 4, offset + 4 + reply.readUInt32BE(offset)))
    }
    return keysAndComments.filter((_, index) => index % 2 === 0)
  } catch {
    // As for ssh, an agent that has gone away is an agent with no keys.
    return []
  }
}

export const keyType = (key: Buffer): string => key.toString('latin1', 4, 4 + key.readUInt32BE(0))

/** The agent, offering only the given key. */
export function agentWith(socketPath: string, key: Buffer): BaseAgent {
  const agent = new ssh2.OpenSSHAgent(socketPath)
  const parsed = ssh2.utils.parseKey(`${keyType(key)} ${key.toString('base64')}`)
  agent.getIdentities = (callback) => callback(undefined, parsed instanceof Error ? [] : [parsed as ParsedKey])
  return agent
}
