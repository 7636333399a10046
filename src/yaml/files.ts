import { isUtf8 } from 'node:buffer'
import { decodeText, FILE_LIMIT_MIB, readBytes } from '../core/disk.ts'
import { MusterError, type Problem } from '../core/errors.ts'
import { authored, type Raw, Template, type Variables } from '../core/value.ts'
import { bytesFromText, decodeKeepingBytes, hasStrayBytes } from '../python/surrogate-escape.ts'
import { keepSecret, keepVaultTemplate, keepVaultValue } from '../secrets/secrets.ts'
import { isVault, type Vault } from '../vault/vault.ts'
import { loadYaml } from './load.ts'
import { neverQuote, rememberSource } from './source-lines.ts'
import { variablesFrom } from './variables.ts'

/** The user's files on the controller, decrypted where they are vaults. */
export interface Files {
  bytes(path: string): Buffer
  text(path: string): string
  /** YAML or JSON. It is parsed again only if the file has changed, as it may when a task writes it. */
  data(path: string): Raw
  /** As `data`, for text that is not on disk. */
  parse(text: string, file: string): Raw
  variables(path: string): Variables
}

export function createFiles(vault: Vault, report: (problem: Problem) => void): Files {
  const parsed = new Map<string, { stored: Buffer; data: Raw }>()

  function decrypted(stored: Buffer, file: string): Buffer {
    if (!isVault(stored)) return stored
    neverQuote(file)
    return vault.open(decodeText(stored, file), { file, line: 1, column: 1 })
  }

  function bytes(path: string, limitMiB?: number): Buffer {
    const stored = readBytes(path, limitMiB)
    const content = decrypted(stored, path)
    if (content === stored) return content
    const text = content.toString()
    keepSecret(text, 'vault')
    if (isUtf8(content) && authored(text) instanceof Template) keepVaultTemplate(text)
    return content
  }

  function parse(text: string, file: string): Raw {
    rememberSource(file, text)
    // YAML has no stray bytes, and this says where the first one is.
    if (hasStrayBytes(text)) decodeText(bytesFromText(text), file)
    return loadYaml(text, { file, vault, warn: report })
  }

  function data(path: string): Raw {
    const stored = readBytes(path, FILE_LIMIT_MIB)
    const known = parsed.get(path)
    if (known?.stored.equals(stored)) return known.data
    const content = decrypted(stored, path)
    const data = parse(decodeText(content, path), path)
    // The outermost keys are the names of variables.
    if (content !== stored) keepVaultValue(data instanceof Map ? [...data.values()] : data)
    parsed.set(path, { stored, data })
    return data
  }

  return {
    bytes: (path) => bytes(path),
    text: (path) => decodeKeepingBytes(bytes(path, FILE_LIMIT_MIB), path),
    data,
    parse,
    variables(path) {
      const variables = variablesFrom(data(path))
      if (variables) return variables
      throw new MusterError('a variables file must hold a dictionary', {
        at: { file: path, line: 1, column: 1 },
        hint: 'Write each variable as "name: value", with a space after the colon.',
      })
    },
  }
}
