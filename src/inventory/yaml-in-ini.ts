// Lines that were pasted from YAML into an INI inventory. No message holds a value, which may be a password.

export interface Mistake {
  readonly message: string
  readonly hint: string
}

const LIST_ITEM: Mistake = { message: 'this is a YAML list item, in an INI file', hint: 'Remove the dash.' }

function pair(name: string | undefined, where: string): Mistake {
  return {
    message: `${name ?? 'a variable here'} is written as in YAML, with a colon, so this INI file does not set it`,
    hint: `Write ${name ?? 'name'}=VALUE${where}.`,
  }
}

export function yamlUnderVars(line: string): Mistake | undefined {
  const name = /^(?:-\s+)?["']?([\w.-]+)["']?\s*:/.exec(line)?.[1]
  if (name !== undefined) return pair(name, '')
  return /^-\s/.test(line) ? LIST_ITEM : undefined
}

export function yamlOnHostLine(host: string, others: readonly string[], group: string): Mistake | undefined {
  if (host === '-') return LIST_ITEM
  // Any other word may be the rest of a password that lacks its quotes.
  const shown = (word: string) => /^ansible_\w+/.exec(word)?.[0]
  const elsewhere = ` after a host, or under [${group}:vars]`
  if (/^ansible_\w+:/.test(host) || (/^\w+:$/.test(host) && others.some((word) => !word.includes('=')))) {
    return pair(shown(host), elsewhere)
  }
  if (/^[^=]*[^:=]:$/.test(host)) return { message: 'this name ends in a colon, as in YAML', hint: 'Remove the colon.' }
  const word = others.find((each, index) => /^\{?\w+:/.test(each) || (/^\w+$/.test(each) && others[index + 1] === ':'))
  return word === undefined ? undefined : pair(shown(word), ', with quotes round a value that has spaces')
}

export function yamlUnderChildren(line: string, parent: string): Mistake | undefined {
  if (/^-\s/.test(line)) return LIST_ITEM
  if (!/^[\w.-]+\s*:(?:\s|$)/.test(line)) return undefined
  return {
    message: 'this line is written as in YAML, with a colon',
    hint: `Under :children, write a group's name alone. Variables go under [${parent}:vars], as name=VALUE.`,
  }
}
