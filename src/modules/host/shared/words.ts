import { hostPath, Script, sh } from '../../../connection/script.ts'

/** One word in which the host expands `~` and `$VAR`. Unlike `hostPath`, it leaves a leading dash as it is. */
export function expandedWord(word: string): Script {
  const [dashes = ''] = /^-+/.exec(word) ?? []
  return sh`${dashes !== '' && dashes}${hostPath(word.slice(dashes.length))}`
}

// Only these reach the shell unquoted, so a set of characters holds nothing that the shell could act on.
const WILDCARD = /([*?]|\[!?[\w.,:+@%-]+\])/

/** A condition that holds if any path on the host matches the pattern. It starts no program. */
export function anyPathMatches(pattern: string): Script {
  const pieces = pattern.split(WILDCARD).map((piece, index) => (index % 2 ? piece : expandedWord(piece).text))
  return sh`{ set -- ${new Script(pieces.join(''))}; [ -e "$1" ] || [ -h "$1" ]; }`
}
