// The part of cloud-init that a rehearsal needs: a script, or the commands and files of a cloud-config.

import { parse } from 'yaml'
import { messageOf } from '../../core/errors.ts'
import type { Namespaces } from './namespaces.ts'
import { runScript } from './run-script.ts'
import { BOOT_FINISHED, USER_DATA_ERRORS } from './shims.ts'

const LOG = '/var/log/cloud-init-output.log'

const RUN_FILE = `
file=/var/lib/cloud/instance/$1
cat > "$file"
chmod 700 "$file"
"$file" < /dev/null >> ${LOG} 2>&1 || { echo "$1 ended with status $?: see ${LOG}" >&2; exit 1; }
`

const WRITE_FILE = `
mkdir -p -- "$(dirname -- "$1")"
if [ "$4" = true ]; then cat >> "$1"; else cat > "$1"; fi
chown -- "$3" "$1"
chmod -- "$2" "$1"
`

type Section = (machine: Namespaces, entries: unknown[]) => Promise<unknown>

/** Always in quotes: bare, a first word such as `A=b` or `if` would be shell syntax. */
const quote = (word: unknown) => `'${String(word).replaceAll("'", `'\\''`)}'`

const commands =
  (name: string): Section =>
  (machine, entries) => {
    const lines = entries.map((entry) => (Array.isArray(entry) ? entry.map(quote).join(' ') : String(entry)))
    return runScript(machine, RUN_FILE, [name], `#!/bin/sh\n${lines.join('\n')}\n`)
  }

const fieldsOf = (value: unknown) => new Map<string, unknown>(Object.entries(value ?? {}))

const writeFiles: Section = async (machine, entries) => {
  for (const fields of entries.map(fieldsOf)) {
    const {
      path,
      content = '',
      encoding = 'text/plain',
      permissions = 0o644,
      owner = 'root:root',
      append = false,
      ...rest
    } = Object.fromEntries(fields)
    const [unknown] = Object.keys(rest)
    if (unknown) throw new Error(`the sandbox does not know ${unknown} in write_files`)
    if (typeof path !== 'string') throw new Error('write_files: an entry has no path')
    const isBase64 = encoding === 'b64' || encoding === 'base64'
    if (!isBase64 && encoding !== 'text/plain') throw new Error(`the sandbox cannot decode ${encoding} in write_files`)
    const bytes =
      content instanceof Uint8Array ? Buffer.from(content) : Buffer.from(String(content), isBase64 ? 'base64' : 'utf8')
    const mode = typeof permissions === 'number' ? permissions.toString(8) : String(permissions)
    await runScript(machine, WRITE_FILE, [path, mode, String(owner), String(append)], bytes)
  }
}

/** In the order that they run. */
const SECTIONS = new Map([
  ['bootcmd', commands('bootcmd')],
  ['write_files', writeFiles],
  ['runcmd', commands('runcmd')],
])

async function apply(machine: Namespaces, userData: string, report: (error: unknown) => void): Promise<unknown> {
  if (userData.startsWith('#!')) return runScript(machine, RUN_FILE, ['user-data'], userData)
  if (!userData.startsWith('#cloud-config')) throw new Error('the sandbox runs only a #! script or a #cloud-config')
  // Plain errors, because the pretty ones quote the text, and user data often holds secrets.
  const config = fieldsOf(parse(userData, { version: '1.1', prettyErrors: false }))
  for (const [name, section] of SECTIONS) {
    const entries = config.get(name) ?? []
    if (Array.isArray(entries)) await section(machine, entries).catch(report)
    else report(`${name} must be a list`)
  }
  const others = [...config.keys()].filter((name) => !SECTIONS.has(name))
  return others.length > 0 && report(`the sandbox does not apply ${others.join(', ')}`)
}

/** Runs user data to its end, tells the machine's `cloud-init status`, and gives what went wrong. */
export async function runUserData(machine: Namespaces, userData: string | undefined): Promise<string[]> {
  const errors: string[] = []
  const report = (error: unknown) => void errors.push(`user data: ${messageOf(error)}`)
  if (userData) await apply(machine, userData, report).catch(report)
  await runScript(
    machine,
    `tee ${USER_DATA_ERRORS} >> ${LOG}; : > ${BOOT_FINISHED}`,
    [],
    errors.map((line) => `${line}\n`).join(''),
  )
  return errors
}
