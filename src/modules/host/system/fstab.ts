import { linesWithEnds, withFinalNewline } from '../shared/file-text.ts'
import { wordsOf } from '../shared/program-output.ts'

export interface FstabEntry {
  readonly src: string
  readonly name: string
  readonly fstype: string
  readonly opts: string
  readonly dump: string
  readonly passno: string
}

/** fstab and /proc/mounts write a space as `\040`. */
export const unescapeOctal = (text: string): string =>
  text.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8)))

const escapeOctal = (text: string) =>
  text.replace(/[ \t\n\\&]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`)

export function parseFstabLine(line: string): FstabEntry | undefined {
  const [src = '#', name, fstype = '', opts = 'defaults', dump = '0', passno = '0'] = wordsOf(line).map(unescapeOctal)
  return src.startsWith('#') || name === undefined ? undefined : { src, name, fstype, opts, dump, passno }
}

const spell = ({ src, name, fstype, opts, dump, passno }: FstabEntry) =>
  `${[src, name, fstype, opts, dump, passno].map(escapeOctal).join(' ')}\n`

/** Several swap areas share one place, `none`, so there the source tells them apart. */
function isAt(name: string, src: string | undefined, line: string): boolean {
  const entry = parseFstabLine(line)
  const bare = (path: string) => path.replace(/(?<=.)\/+$/, '')
  if (!entry || bare(entry.name) !== bare(name)) return false
  return entry.fstype !== 'swap' || src === undefined || entry.src === src
}

export function withEntry(text: string, wanted: FstabEntry): string {
  const rows = linesWithEnds(text)
  const own = (line: string) => isAt(wanted.name, wanted.src, line)
  if (!rows.some(own)) return withFinalNewline(text) + spell(wanted)
  const differs = (line: string) => spell({ ...wanted, ...parseFstabLine(line), name: wanted.name }) !== spell(wanted)
  return rows.map((line) => (own(line) && differs(line) ? spell(wanted) : line)).join('')
}

export const withoutEntry = (text: string, name: string, src: string | undefined): string =>
  linesWithEnds(text)
    .filter((line) => !isAt(name, src, line))
    .join('')
