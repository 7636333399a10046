import type { Shell } from '../../../connection/connection.ts'
import { hostPath, Script, sh } from '../../../connection/script.ts'

/** One word in which the host expands `~` and `$VAR`. Unlike `hostPath`, it leaves a leading dash as it is. */
export function expandedWord(word: string): Script {
  const [dashes = ''] = /^-+/.exec(word) ?? []
  return sh`${dashes !== '' && dashes}${hostPath(word.slice(dashes.length))}`
}

/** What the host makes of a path. Only one that holds a `~` or a `$` costs a round trip. */
export async function expandOnHost(shell: Shell, path: string): Promise<string> {
  return /^~|\$/.test(path) ? (await shell.run(sh`printf %s ${expandedWord(path)}`)).stdout.toString() : path
}

// Only these reach the shell unquoted, so a set of characters holds nothing that the shell could act on.
const WILDCARD = /([*?]|\[!?[\w.,:+@%-]+\])/

/** A condition that holds if any path on the host matches the pattern. It starts no program. */
export function anyPathMatches(pattern: string): Script {
  const pieces = pattern.split(WILDCARD).map((piece, index) => (index % 2 ? piece : expandedWord(piece).text))
  return sh`{ set -- ${new Script(pieces.join(''))}; [ -e "$1" ] || [ -h "$1" ]; }`
}
