import { spawnSync } from 'node:child_process'
import { basename, resolve } from 'node:path'
import { decodeText, isExecutable, readBytes } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import { keepSecret } from '../secrets/secrets.ts'

/** The password in a file, or the one that it prints if it is a program. A `*-client` program is told the vault id. */
export function readPasswordFile(path: string, vaultId?: string): string {
  const password = isExecutable(path) ? askProgram(path, vaultId) : decodeText(readBytes(path), path).trim()
  if (password === '') throw new MusterError(`the password file ${path} gave an empty password`)
  keepSecret(password)
  return password
}

function askProgram(path: string, vaultId = 'default'): string {
  const args = /-client(\.\w+)?$/.test(basename(path)) ? ['--vault-id', vaultId] : []
  const { status, stdout } = spawnSync(resolve(path), args, { encoding: 'utf8', stdio: ['inherit', 'pipe', 'inherit'] })
  if (status === 0) return stdout.replace(/^[\r\n]+|[\r\n]+$/g, '')
  throw new MusterError(`the password program ${path} failed${status ? ` with status ${status}` : ''}`)
}
