import { runCommand } from '../../computing/elsewhere.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { splitLines, toText } from '../../python/text.ts'
import { decode } from '../runtime/bytes.ts'
import { type Call, takes } from '../runtime/routine.ts'
import type { Lookups } from './lookup.ts'

function outputOf(command: Value, { name, site }: Call): string {
  const { readOnly, baseFolder } = site.scope.surroundings
  if (readOnly) {
    site.warn(`the ${name} lookup is not run in a plan`, 'What depends on its output may differ in the real run.')
    return `(output of ${name})`
  }
  const { status, signal, stdout, stderr, trouble } = runCommand({
    program: '/bin/sh',
    args: ['-c', toText(command)],
    cwd: baseFolder,
    env: { ...process.env },
  })
  if (status === 0 && !trouble) return decode(Buffer.from(stdout))
  const how = trouble ?? (signal ? `it was ended by ${signal}` : `its status was ${status}`)
  throw new MusterError(`the command of the ${name} lookup failed: ${how}`, {
    hint: stderr.trim() || undefined,
  })
}

export const COMMAND_LOOKUPS: Lookups = {
  pipe: takes('', (terms, call) => terms.map((command) => outputOf(command, call).trimEnd())),
  lines: takes('', (terms, call) => terms.flatMap((command) => splitLines(outputOf(command, call)))),
}
