import { MusterError } from '../core/errors.ts'

/** POSIX shell code. Values get into it only through `sh`, which quotes them. */
export class Script {
  readonly text: string

  /** For code that muster wrote, or that the user gave as shell code. Never for data. */
  constructor(text: string) {
    this.text = text
  }
}

/** Text and numbers become one word each, a list becomes several, and `undefined` or `false` becomes nothing. */
export type Word = string | number | Script | undefined | false | readonly Word[]

export function quote(text: string): string {
  if (text.includes('\0')) throw new MusterError('a value for a shell command holds a NUL character')
  // Always quoted, so that no value can be read as a keyword or an assignment.
  return `'${text.replaceAll("'", `'\\''`)}'`
}

function spell(word: Word): string {
  if (word === undefined || word === false) return ''
  if (word instanceof Script) return word.text
  if (typeof word === 'object') return word.map(spell).filter(Boolean).join(' ')
  return quote(String(word))
}

/** Backslashes in the template reach the shell as written, except that `\${` gives `${`. */
export function sh(code: TemplateStringsArray, ...words: Word[]): Script {
  const parts = code.raw.map((part, index) => part.replaceAll('\\${', '${') + spell(words[index]))
  return new Script(parts.join(''))
}

/** `flag value` if there is a value. */
export function option(flag: string, value: string | number | Script | undefined): Word {
  return value !== undefined && [flag, value]
}

/** One script from several, a line each. */
export function lines(scripts: readonly (Script | undefined | false)[]): Script {
  return new Script(scripts.flatMap((script) => (script ? [script.text] : [])).join('\n'))
}

/** Prints any bytes with the shell's own `printf`, so they are on no command line. */
export function printBytes(bytes: Buffer): Script {
  const octal = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`
  return new Script(`printf '${bytes.toString('latin1').replace(/^-|['%\\]|[^ -~\n]/g, octal)}'`)
}

/** A path as one word, in which the host expands a leading `~` or `~user`, and any `$VAR` that is set there. */
export function hostPath(path: string): Script {
  const [home = ''] = /^~(?:[A-Za-z_][\w.-]*)?(?:\/|$)/.exec(path) ?? []
  const pieces = path.slice(home.length).split(/(\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\})/)
  const spelt = pieces.map((piece, index) => {
    if (index % 2 === 0) return piece && quote(piece)
    const name = piece.replace(/[${}]/g, '')
    return `"\${${name}-${piece.replace(/[$}]/g, '\\$&')}}"`
  })
  // With `./` in front, no program takes the path for an option.
  return new Script((path.startsWith('-') ? './' : '') + home + spelt.join('') || "''")
}

/** Prints where a path really leads, or fails as `readlink` does. GNU's never ends on a link that leads into itself. */
export const resolvedPath = (path: Script, flag: '-f' | '-m' | '-e' = '-f'): Script =>
  sh`{ { [ -e ${path} ] || case $(LC_ALL=C ls -dL -- ${path} 2>&1) in (*'symbolic links' | *'link loop') false;; esac; } &&
readlink ${flag} -- ${path}; }`

/** The status with which a shell says that it found no such program. */
export const NO_SUCH_PROGRAM = 127
