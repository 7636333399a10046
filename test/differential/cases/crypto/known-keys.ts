// Keys that are the same in each run, so that both tools' fingerprints and signatures can be compared.
import { checkPrimeSync, createECDH, createHash, createPrivateKey } from 'node:crypto'
import { cryptoLibraries } from '../../../support/tools/needs.ts'

/** What Ansible's modules need on their host. */
export async function withPythonLibraries(system?) {
  const files = await cryptoLibraries(system)
  return { shared: { '/srv/libraries': files }, setUp: 'dpkg -i /srv/libraries/*.deb' }
}

export const host = (system) => (process.env.DIFFERENTIAL_RECORD ? withPythonLibraries(system) : {})

const bytesFrom = (seed: string, outputLength: number) => createHash('shake256', { outputLength }).update(seed).digest()

const EXPONENT = 65_537n

function primeFrom(seed: string) {
  let candidate = BigInt(`0xf${bytesFrom(seed, 64).toString('hex').slice(1)}`) | 1n
  while (!checkPrimeSync(candidate) || candidate % EXPONENT === 1n) candidate += 2n
  return candidate
}

const inverse = (value: bigint, modulus: bigint): bigint =>
  value === 1n ? 1n : (1n + modulus * (value - inverse(modulus % value, value))) / value

function rsaKey() {
  const [p, q] = [primeFrom('p'), primeFrom('q')]
  const d = inverse(EXPONENT, (p - 1n) * (q - 1n))
  const numbers = { n: p * q, e: EXPONENT, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: inverse(q % p, p) }
  const encoded = Object.entries(numbers).map(([name, number]) => {
    const hex = number.toString(16)
    return [name, Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url')]
  })
  return { kty: 'RSA', ...Object.fromEntries(encoded) }
}

function curveKey() {
  const [curve, d] = [createECDH('secp384r1'), bytesFrom('curve', 48)]
  curve.setPrivateKey(d)
  const [x, y] = [1, 49].map((start) => curve.getPublicKey().toString('base64url', start, start + 48))
  return { kty: 'EC', crv: 'P-384', d: d.toString('base64url'), x, y }
}

/** Writes rsa, ecc and ed25519 into /srv/keys, and the first again as `locked`, with the passphrase `open sesame`. */
export async function prepare(host) {
  const edwards = { kty: 'OKP', crv: 'Ed25519', d: bytesFrom('edwards', 32).toString('base64url'), x: '' }
  for (const [name, key] of Object.entries({ rsa: rsaKey(), ecc: curveKey(), ed25519: edwards })) {
    const pem = createPrivateKey({ key, format: 'jwk' }).export({ type: 'pkcs8', format: 'pem' })
    await host.run(`mkdir -p /srv/keys; umask 077; cat > /srv/keys/${name}`, pem)
  }
  await host.run(`cd /srv/keys; openssl pkey -in rsa -aes256 -passout 'pass:open sesame' -out locked`)
}
