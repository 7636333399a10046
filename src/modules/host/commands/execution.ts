import type { Completed } from '../../../connection/connection.ts'
import { hostPath, lines, type Script, sh } from '../../../connection/script.ts'
import type { Fields } from '../../../core/value.ts'
import { outputLines } from '../../../secrets/derived-secrets.ts'
import { path } from '../../sdk/params.ts'
import { anyPathMatches } from '../shared/words.ts'

export const guardParams = {
  chdir: path().describe('The folder to run in.'),
  creates: path().describe('Do not run if a path matches this pattern.'),
  removes: path().describe('Run only if a path matches this pattern.'),
}

export type Guards = { readonly [K in keyof typeof guardParams]?: string | undefined }

const REASONS = ['chdir', 'creates', 'removes', 'missing', 'forbidden'] as const
export type Reason = (typeof REASONS)[number]

/** Ends a script before the user's command has started, in a way that `reasonForStop` knows. */
export const stop = (reason: Reason): Script => sh`{ printf '\0muster\0%s' ${reason}; exit 1; }`

export function reasonForStop({ status, stdout }: Completed): Reason | undefined {
  if (status !== 1 || stdout[0] !== 0) return undefined
  return REASONS.find((reason) => stdout.equals(Buffer.from(`\0muster\0${reason}`)))
}

/** Goes in front of the command, so that the whole task is one round trip. */
export function guards({ chdir, creates, removes }: Guards): Script {
  return lines([
    sh`:`,
    chdir ? sh`CDPATH= cd -P -- ${hostPath(chdir)} || ${stop('chdir')}` : undefined,
    creates ? sh`if ${anyPathMatches(creates)}; then ${stop('creates')}; fi` : undefined,
    removes ? sh`${anyPathMatches(removes)} || ${stop('removes')}` : undefined,
  ])
}

export function outputFields(stdout: string, stderr: string): Fields {
  return { stdout, stdout_lines: outputLines(stdout), stderr, stderr_lines: outputLines(stderr) }
}

/** The result of `raw` and `script`, which keep their output as it came. */
export function verbatimResult({ status, stdout, stderr }: Completed): Fields {
  const failure = status !== 0 && { failed: true, msg: 'non-zero return code' }
  return { changed: true, rc: status, ...outputFields(stdout.toString(), stderr.toString()), ...failure }
}
