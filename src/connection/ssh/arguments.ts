import { badSetUp } from '../link.ts'

/** ssh_config keywords in lower case. Most have one value; a few, such as IdentityFile, add up. */
export type Options = ReadonlyMap<string, readonly string[]>

export interface SshArguments {
  readonly configFile: string | undefined
  readonly options: Options
  /** Flags that only the `ssh` program knows what to do with. */
  readonly otherFlags: readonly string[]
}

export const ADDING_UP = new Set(['identityfile', 'certificatefile', 'sendenv'])

const FLAGS_WITH_VALUE = 'BbcDEeFIiJLlmOoPpQRSWw'
const KEYWORD_OF: Record<string, string> = {
  c: 'ciphers',
  i: 'identityfile',
  J: 'proxyjump',
  l: 'user',
  m: 'macs',
  p: 'port',
  S: 'controlpath',
}
const SWITCHES: Record<string, readonly [string, string]> = {
  4: ['addressfamily', 'inet'],
  6: ['addressfamily', 'inet6'],
  A: ['forwardagent', 'yes'],
  a: ['forwardagent', 'no'],
}
/** About the client's own chatter, terminal, compression or connection sharing, none of which changes a result. */
const WITHOUT_EFFECT = 'CkMqTtvxy'

function* flagsOf(words: readonly string[]): Generator<[flag: string, value: string]> {
  const rest = [...words]
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (!/^-\w/.test(word)) {
      throw badSetUp(`"${word}" in the SSH arguments is not an option`, 'Write it as -o Name=value.')
    }
    for (const [index, flag] of [...word.slice(1)].entries()) {
      const value = FLAGS_WITH_VALUE.includes(flag) ? word.slice(index + 2) || rest.shift() : ''
      if (value === undefined) throw badSetUp(`-${flag} in the SSH arguments needs a value`)
      yield [flag, value]
      if (FLAGS_WITH_VALUE.includes(flag)) break
    }
  }
}

/** Reads the `ssh` program's command line. As there, the first value of an option wins. */
export function parseSshArguments(words: readonly string[]): SshArguments {
  const options = new Map<string, string[]>()
  const otherFlags: string[] = []
  let configFile: string | undefined
  const set = (keyword: string, value: string) => {
    if (ADDING_UP.has(keyword) || !options.has(keyword)) options.set(keyword, [...(options.get(keyword) ?? []), value])
  }
  for (const [flag, value] of flagsOf(words)) {
    const [keyword, fixed] = [KEYWORD_OF[flag], SWITCHES[flag]]
    if (flag === 'F') configFile = value
    else if (flag === 'o') set(...parseOption(value))
    else if (keyword) set(keyword, flag === 'i' ? `"${value}"` : value)
    else if (fixed) set(...fixed)
    else if (!WITHOUT_EFFECT.includes(flag)) otherFlags.push(`-${flag}`)
  }
  return { configFile, options, otherFlags }
}

function parseOption(text: string): [keyword: string, value: string] {
  const [, keyword, value] = /^\s*(\w+)(?:\s*=\s*|\s+)(\S.*?)\s*$/s.exec(text) ?? []
  if (!keyword || !value) throw badSetUp(`the SSH option "${text}" has no value`, 'Write it as -o Name=value.')
  return [keyword.toLowerCase(), value]
}

/** An option's value as words, in which quotes keep spaces. */
export function wordsOf(value: string): string[] {
  const words = value.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}
