import { existsSync, statSync } from 'node:fs'
import type { AnyAuthMethod } from 'ssh2'
import { expandHome } from '../../core/disk.ts'
import { messageOf } from '../../core/errors.ts'
import { agentKeys, agentWith, keyType } from './agent.ts'
import { type KeyFile, readKeyFile } from './key-file.ts'
import type { Ask } from './questions.ts'
import type { SshTarget } from './target.ts'

const USUAL_KEYS = ['rsa', 'ecdsa', 'ecdsa_sk', 'ed25519', 'ed25519_sk'].map((kind) => `~/.ssh/id_${kind}`)
const USUAL_ORDER = 'publickey,keyboard-interactive,password'

/** One way to log in. */
export interface Offer {
  /** As the server names it. */
  readonly method: string
  readonly name: string
  /** It needs a passphrase, so it is tried last. */
  readonly asks?: boolean
  /** Rejects with the reason why it cannot be used. */
  prepare(): Promise<AnyAuthMethod>
}

export interface Credentials {
  readonly offers: readonly Offer[]
  /** Named keys that cannot be read. */
  readonly problems: readonly string[]
  readonly beyondSsh2: string | undefined
}

export type Keyring = (target: SshTarget, password: string | undefined) => Promise<Credentials>

/** Works out what to offer to a host, and in which order. Key files are read once for all hosts. */
export function createKeyring(ask: Ask | undefined): Keyring {
  const keyFiles = new Map<string, KeyFile>()
  const listings = new Map<string, Promise<Buffer[]>>()

  function keyFile(path: string): KeyFile {
    // A play may write the file anew.
    const version = `${statSync(path, { throwIfNoEntry: false })?.mtimeMs} ${path}`
    const file = keyFiles.get(version) ?? readKeyFile(path, ask)
    keyFiles.set(version, file)
    return file
  }

  /** Hosts that connect together share one question to the agent. */
  function keysIn(agent: string): Promise<Buffer[]> {
    const listing = listings.get(agent) ?? agentKeys(agent).finally(() => listings.delete(agent))
    listings.set(agent, listing)
    return listing
  }

  async function keyCredentials(target: SshTarget): Promise<Credentials> {
    const { agent = '', user: username, identityFiles, identitiesOnly } = target
    const problems: string[] = []
    const paths =
      identityFiles.length > 0 ? identityFiles : USUAL_KEYS.map(expandHome).filter((path) => existsSync(path))
    const files = paths.flatMap((path) => {
      try {
        return [{ path, ...keyFile(path) }]
      } catch (error) {
        problems.push(messageOf(error))
        return []
      }
    })
    const alone = identitiesOnly && files.length > 0
    const held = agent && (!alone || files.some(({ locked }) => locked)) ? await keysIn(agent) : []
    const viaAgent = (name: string, key: Buffer): Offer => ({
      method: 'publickey',
      name,
      prepare: async () => ({ type: 'agent', username, agent: agentWith(agent, key) }),
    })
    const fromFiles = files.map(({ path, publicKey, locked, privateKey }): Offer => {
      const inAgent = locked && held.find((key) => publicKey?.equals(key))
      const prepare = async () => ({ type: 'publickey' as const, username, key: await privateKey() })
      return inAgent ? viaAgent(path, inAgent) : { method: 'publickey', name: path, prepare, asks: locked }
    })
    const others = alone ? [] : held.filter((key) => !files.some(({ publicKey }) => publicKey?.equals(key)))
    const fromAgent = others.map((key) => viaAgent('the agent', key))
    const offers = identityFiles.length > 0 ? [...fromFiles, ...fromAgent] : [...fromAgent, ...fromFiles]
    const special = others.some((key) => /^sk-|-cert-/.test(keyType(key)))
    const reasons = [
      special ? 'a certificate or hardware key in the agent' : undefined,
      ...files.map((file) => file.beyondSsh2),
    ]
    return {
      offers: [...offers.filter(({ asks }) => !asks), ...offers.filter(({ asks }) => asks)],
      problems,
      beyondSsh2: reasons.find(Boolean),
    }
  }

  return async (target, password) => {
    const allows = (...keywords: string[]) => keywords.every((keyword) => target.option(keyword) !== 'no')
    const keys = allows('pubkeyauthentication') ? await keyCredentials(target) : undefined
    const passwords = passwordOffers(target.user, password).filter(({ method }) =>
      method === 'password'
        ? allows('passwordauthentication')
        : allows('kbdinteractiveauthentication', 'challengeresponseauthentication'),
    )
    // With a password at hand, keys that nobody named must not use up the server's few tries.
    const named = target.identityFiles.length > 0
    const order =
      target.option('preferredauthentications') ?? (named ? USUAL_ORDER : 'keyboard-interactive,password,publickey')
    const all = [...(keys?.offers ?? []), ...passwords]
    const offers = order.split(',').flatMap((method) => all.filter((offer) => offer.method === method))
    return { offers, problems: keys?.problems ?? [], beyondSsh2: keys?.beyondSsh2 }
  }
}

function passwordOffers(username: string, password: string | undefined): Offer[] {
  if (!password) return []
  const typed: AnyAuthMethod = {
    type: 'keyboard-interactive',
    username,
    prompt: (_name, _instructions, _language, prompts, finish) => finish(prompts.map(() => password)),
  }
  return [
    { method: 'password', name: 'a password', prepare: async () => ({ type: 'password', username, password }) },
    { method: 'keyboard-interactive', name: 'a password', prepare: async () => typed },
  ]
}
