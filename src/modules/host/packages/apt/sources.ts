import { ParameterError } from '../../../sdk/read-arguments.ts'
import { linesWithEnds, withFinalNewline } from '../../shared/file-text.ts'
import { wordsOf } from '../../shared/program-output.ts'

export const SOURCES_FOLDER = '/etc/apt/sources.list.d'

/** A line of a sources list with its spacing evened out; `undefined` if it names no source. */
function sourceIn(line: string): { source: string; enabled: boolean } | undefined {
  const [, disabled, text = ''] = /^\s*(#)?\s*(deb(?:-src)?\s[^#]*)/.exec(line) ?? []
  return text ? { source: wordsOf(text).join(' '), enabled: !disabled } : undefined
}

export function parseSource(repo: string): string {
  const found = sourceIn(repo)
  if (found?.enabled && !repo.trim().includes('\n')) return found.source
  const hint = 'Give one line such as "deb https://example.com/apt stable main", or "ppa:owner/name".'
  throw new ParameterError('repo', `Invalid repository string: ${repo}`, hint)
}

export const lists = (text: string, source: string, enabled: boolean): boolean =>
  linesWithEnds(text).some((line) => sourceIn(line)?.source === source && sourceIn(line)?.enabled === enabled)

/** Enables the source if it is there as a comment, else adds it. */
export function withSource(text: string, source: string): string {
  const rows = linesWithEnds(text)
  const at = rows.findIndex((line) => sourceIn(line)?.source === source)
  if (at >= 0) return rows.with(at, rows[at]?.replace(/^\s*#\s*/, '') ?? '').join('')
  return `${withFinalNewline(text)}${source}\n`
}

export const withoutSource = (text: string, source: string): string =>
  linesWithEnds(text)
    .filter((line) => !lists(line, source, true))
    .join('')

/** A file's name, made from the source's address without its scheme and password. */
export function fileNameFor(source: string): string {
  const [, address = ''] = wordsOf(source.replace(/\[[^\]]*\]/, ''))
  const place = address.replace(/^.*?:\/\//, '').replace(/^.*@/, '')
  return wordsOf(place.replace(/[^a-zA-Z0-9]/g, ' ')).join('_')
}

export function parsePpa(repo: string, codename: string) {
  const [, owner, name = 'ppa'] = /^ppa:([\w.+-]+)(?:\/([\w.+-]+))?$/.exec(repo) ?? []
  if (owner === undefined) return undefined
  return {
    source: `deb https://ppa.launchpadcontent.net/${owner}/${name}/ubuntu ${codename} main`,
    fileName: `${repo}_${codename}`.replace(/[^a-zA-Z0-9]+/g, '_'),
    description: `https://api.launchpad.net/1.0/~${owner}/+archive/${name}`,
  }
}
