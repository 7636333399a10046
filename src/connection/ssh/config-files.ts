import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, sep } from 'node:path'
import SSHConfig, { glob } from 'ssh-config'
import { expandHome, pathFrom } from '../../core/disk.ts'
import { messageOf } from '../../core/errors.ts'
import { badSetUp } from '../link.ts'
import { ADDING_UP, type Options, wordsOf } from './arguments.ts'

const SYSTEM_FOLDER = '/etc/ssh'
const DEEPEST_INCLUDE = 16

export interface ConfigFiles {
  /** They use Match, canonical names or a conditional Include, where only `ssh -G` is sure to be right. */
  readonly intricate: boolean
  optionsFor(host: string, user: string | undefined, mayRunCommands: boolean): Options
}

export const userConfigFile = (): string => join(homedir(), '.ssh', 'config')

/** Reads the file given with -F, or else the user's and the system's. */
export function readConfigFiles(given: string | undefined): ConfigFiles {
  const userFolder = join(homedir(), '.ssh')
  const files: [file: string, includeFolder: string][] = given
    ? [[expandHome(given), userFolder]]
    : [
        [userConfigFile(), userFolder],
        [join(SYSTEM_FOLDER, 'ssh_config'), SYSTEM_FOLDER],
      ]
  const values: string[] = []
  let intricate = false

  // The library chooses the sections. It is given each value as a number, since it would respell quotes and commands.
  function* linesOf(file: string, includeFolder: string, header: string, depth: number): Generator<string> {
    if (depth > DEEPEST_INCLUDE) throw badSetUp(`${file} includes itself`)
    let current = header
    yield current
    for (const line of readText(file).split('\n')) {
      const [, name, rest = ''] = /^\s*(\w+)(?:\s*=\s*|\s+)(.*?)\s*$/.exec(line) ?? []
      const keyword = name?.toLowerCase()
      if (!keyword) continue
      const value = keyword.endsWith('command') ? rest : rest.replace(/\s+#[^"]*$/, '')
      if (keyword === 'host' || keyword === 'match') {
        intricate ||= header !== 'Host *' || (keyword === 'match' && !/^(final )?all$/i.test(value))
        current = `${keyword === 'host' ? 'Host' : 'Match'} ${value}`
        yield current
      } else if (keyword === 'include') {
        const included = wordsOf(value).flatMap((pattern) => matchingFiles(pathFrom(includeFolder, pattern)))
        for (const each of included) yield* linesOf(each, includeFolder, current, depth + 1)
        yield current
      } else {
        intricate ||= keyword === 'canonicalizehostname' && value !== 'no'
        // These two keep their text, because Match looks at it.
        if (keyword === 'hostname' || keyword === 'user') yield `${keyword === 'user' ? 'User' : 'HostName'} ${value}`
        else yield `${keyword}.${ADDING_UP.has(keyword) ? values.length : ''} ${values.push(value) - 1}`
      }
    }
  }

  const present = files.filter(([file]) => (given ? given !== 'none' : existsSync(file)))
  const config = SSHConfig.parse(
    present.flatMap(([file, folder]) => [...linesOf(file, folder, 'Host *', 0)]).join('\n'),
  )
  return {
    intricate,
    optionsFor(host, user, mayRunCommands) {
      const options = new Map<string, string[]>()
      const found = config.compute({ Host: host, User: user }, { ignoreCase: true, matchExec: mayRunCommands })
      for (const [key, text] of Object.entries(found)) {
        const [keyword = key, numbered] = key.split('.')
        const value = numbered === undefined ? String(text) : (values[Number(text)] ?? '')
        if (keyword !== 'host') options.set(keyword, [...(options.get(keyword) ?? []), value])
      }
      return options
    },
  }
}

function readText(file: string): string {
  try {
    return readFileSync(file, 'utf8')
  } catch (error) {
    throw badSetUp(`cannot read the SSH configuration ${file}: ${messageOf(error)}`)
  }
}

function matchingFiles(pattern: string): string[] {
  let paths: string[] = [sep]
  for (const part of pattern.split(sep).filter(Boolean)) {
    const names = (folder: string) => (/[*?]/.test(part) ? listing(folder).filter((name) => glob(part, name)) : [part])
    paths = paths.flatMap((folder) => names(folder).map((name) => join(folder, name)))
  }
  return paths.filter((path) => existsSync(path))
}

function listing(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .sort()
  } catch {
    return []
  }
}
