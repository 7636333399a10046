// How the SDK's requests travel, those that fetch credentials included: which authorities are trusted, and by which proxy.
import { readFileSync } from 'node:fs'
import { MusterError, messageOf } from '../../core/errors.ts'
import type { Access } from './access.ts'

const CONNECT_MS = 4000

/** The settings of the SDK's request handler. */
export async function transportFor(access: Access, env: NodeJS.ProcessEnv) {
  const bundle = access.caBundle ?? (await bundleOfProfile(access.profile))
  const tls = { rejectUnauthorized: access.validateCerts !== false, ca: bundle ? readBundle(bundle) : undefined }
  const proxy = env.https_proxy || env.HTTPS_PROXY
  const bypassed = env.no_proxy || env.NO_PROXY || ''
  const httpsAgent = proxy ? new (await import('./proxy.ts')).ProxyAgent(proxy, bypassed, tls) : tls
  return { connectionTimeout: CONNECT_MS, httpsAgent }
}

export type Transport = Awaited<ReturnType<typeof transportFor>>

async function bundleOfProfile(profile: string | undefined): Promise<string | undefined> {
  const { getProfileName, parseKnownFiles } = await import('./config-files.ts')
  return (await parseKnownFiles({}))[getProfileName({ profile })]?.ca_bundle
}

function readBundle(path: string): Buffer {
  try {
    return readFileSync(path)
  } catch (cause) {
    throw new MusterError(`cannot read the CA bundle ${path}: ${messageOf(cause)}`, {
      hint: "It comes from aws_ca_bundle, AWS_CA_BUNDLE or the profile's ca_bundle.",
      cause,
    })
  }
}
