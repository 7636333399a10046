import { once } from 'node:events'
import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import type { Namespaces } from './namespaces.ts'

/** Runs shell text as the machine's root and gives what it printed. Values travel as arguments or on stdin. */
export async function runScript(
  machine: Namespaces,
  script: string,
  args: readonly string[] = [],
  stdin: string | Buffer | readonly Buffer[] = '',
) {
  const child = machine.enter(['sh', '-ec', script, 'sh', ...args])
  Readable.from(stdin)
    .pipe(child.stdin)
    .on('error', () => {})
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  if (status !== 0) throw new Error(stderr.trim() || `status ${status}`)
  return stdout
}
