import { lines, type Script } from '../../../connection/script.ts'
import type { Fields } from '../../../core/value.ts'
import type { Decision } from '../../sdk/host-module.ts'
import { SYSTEM_PATH } from '../shared/survey.ts'

/** A decision to run some of the system's own programs, whose command lines are what `--diff` shows. */
export function runCommands(commands: readonly Script[], fields: Fields = {}): Decision {
  return {
    changes: commands.map((command) => lines([SYSTEM_PATH, command])),
    fields,
    differences: commands.map((command) => ({ note: readable(command) })),
  }
}

/** Without the quotes that a plain word can do without, and the gaps that words left out leave. */
const readable = ({ text }: Script): string =>
  text
    .replace(/'([^']*)'|\\'| +/g, (whole, word = '') => {
      if (whole.startsWith(' ')) return ' '
      return /^[\w/.,:=+@%-]+$/.test(word) ? word : whole
    })
    .trim()
