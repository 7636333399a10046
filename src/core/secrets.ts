import type { Raw } from './value.ts'

/**
 * `credential` is never shown. `vault` is shown only where the author asks for it by name,
 * in a `debug` task on the terminal.
 */
export type SecretKind = 'credential' | 'vault'

// Masking anything shorter would blank out half of all output and tell readers what it was.
const SHORTEST = 4
// The stand-in credentials that emulators take. They guard nothing, and are common words.
const PLACEHOLDERS = new Set(['test', 'testing', 'dummy', 'fake', 'mock'])

// One list for the process: a secret must be masked wherever it turns up, whoever learnt it.
const known = new Map<string, SecretKind>()

export function keepSecret(text: string, kind: SecretKind = 'credential'): void {
  const secret = text.trim()
  if (secret.length < SHORTEST || PLACEHOLDERS.has(secret)) return
  if (known.get(secret) !== 'credential') known.set(secret, kind)
}

export const secrets = (): ReadonlyMap<string, SecretKind> => known

/** Masks each text in the data as a vault's value is masked. */
export function keepVaultStrings(data: Raw): void {
  if (typeof data === 'string') keepSecret(data, 'vault')
  else if (data instanceof Map || Array.isArray(data)) for (const item of data.values()) keepVaultStrings(item)
}

export const holdsSecret = (text: string): boolean => [...known.keys()].some((secret) => text.includes(secret))
