import { spawnSync } from 'node:child_process'
import { MusterError } from '../../core/errors.ts'
import { splitLines, toText } from '../../core/python/text.ts'
import type { Value } from '../../core/value.ts'
import { decode } from '../runtime/bytes.ts'
import { type Call, takes } from '../runtime/routine.ts'
import type { Lookups } from './lookup.ts'

export const MOST_OUTPUT = 256 * 2 ** 20

function outputOf(command: Value, { name, site }: Call): string {
  const { readOnly, baseFolder } = site.scope.surroundings
  if (readOnly) {
    site.warn(`the ${name} lookup is not run in a plan`, 'What depends on its output may differ in the real run.')
    return `(output of ${name})`
  }
  const { status, signal, stdout, stderr, error } = spawnSync('/bin/sh', ['-c', toText(command)], {
    cwd: baseFolder,
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: MOST_OUTPUT,
  })
  if (status === 0) return decode(stdout)
  const how = error?.message ?? (signal ? `it was ended by ${signal}` : `its status was ${status}`)
  throw new MusterError(`the command of the ${name} lookup failed: ${how}`, {
    hint: stderr?.toString().trim() || undefined,
  })
}

export const COMMAND_LOOKUPS: Lookups = {
  pipe: takes('', (terms, call) => terms.map((command) => outputOf(command, call).trimEnd())),
  lines: takes('', (terms, call) => terms.flatMap((command) => splitLines(outputOf(command, call)))),
}
