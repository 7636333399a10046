import { hostPath, sh } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Host } from '../../../sdk/host.ts'
import { applyChanges, type Change } from '../../../sdk/host-module.ts'
import { quietly } from '../../shared/decisions.ts'
import { observeFile } from '../../shared/observe-path.ts'
import { literalPath } from '../../shared/path-script.ts'
import { ensureContent } from '../../shared/write-file.ts'
import { armor, hasId, type PublicKey, readKeys, requireKeys } from '../keys/openpgp.ts'
import { readSource } from '../source.ts'

export interface Keyring {
  readonly path: string
  readonly keys: readonly PublicKey[]
}

const FOLDER = '/etc/apt/trusted.gpg.d'

/** The one keyring that is named, else all that apt trusts. */
export async function readKeyrings(host: Host, only?: string): Promise<Keyring[]> {
  const paths = only === undefined ? sh`/etc/apt/trusted.gpg ${FOLDER}/*.gpg ${FOLDER}/*.asc` : hostPath(only)
  const output = await host.output(sh`for ring in ${paths}; do
  if [ -f "$ring" ]; then printf '%s\0' "$ring"; base64 <"$ring" || exit; printf '\0'; fi
done`)
  return [...output.matchAll(/([^\0]+)\0([^\0]*)\0/g)].map(([, path = '', base64 = '']) => ({
    path,
    keys: readKeys(Buffer.from(base64, 'base64')) ?? [],
  }))
}

export const trusts = (keyrings: readonly Keyring[], id: string): boolean =>
  keyrings.some(({ keys }) => keys.some((key) => hasId(key, id)))

const encode = (path: string, keys: readonly PublicKey[]) =>
  path.endsWith('.asc') ? armor(keys) : Buffer.concat(keys.map(({ bytes }) => bytes))

/** Newer releases of apt no longer read trusted.gpg, so a key gets a file of its own. */
export function addKey(key: PublicKey, keyring = `${FOLDER}/${key.fingerprints[0].slice(-16)}.gpg`): Change {
  return async (host) => {
    const found = await observeFile(host, keyring)
    const keys = readKeys(found.content ?? Buffer.alloc(0))
    if (!keys) throw new MusterError(`${keyring} is not a keyring that apt can read, so it was left as it is`)
    const mode = found.status ? undefined : 0o644
    return applyChanges(host, quietly(ensureContent(found, encode(keyring, [...keys, key]), { mode })).changes)
  }
}

export function removeKey({ path, keys }: Keyring, id: string): Change {
  const kept = keys.filter((key) => !hasId(key, id))
  if (kept.length === 0) return sh`rm -f ${literalPath(path)}`
  return async (host) => {
    const found = await observeFile(host, path, { literal: true })
    return applyChanges(host, quietly(ensureContent(found, encode(path, kept))).changes)
  }
}

/** A key server speaks HTTP. One that is named without a scheme is asked on its own port, 11371. */
export function keyServerUrl(server: string, id: string): string {
  const [, scheme = 'hkp', address = ''] = /^(?:(\w+):\/\/)?([^/]*)/.exec(server) ?? []
  const port = scheme === 'hkp' && !/:\d+$/.test(address) ? ':11371' : ''
  return `${scheme.endsWith('s') ? 'https' : 'http'}://${address}${port}/pks/lookup?op=get&options=mr&search=0x${id}`
}

/** Only the key that was asked for is taken from the answer. */
export async function receiveKey(host: Host, server: string, id: string, validateCerts: boolean): Promise<PublicKey> {
  const answer = await readSource(host, keyServerUrl(server, id), validateCerts)
  const key = requireKeys(answer, `the answer of ${server}`).find((each) => hasId(each, id))
  if (!key) throw new MusterError(`${server} sent another key than ${id}`)
  return key
}
