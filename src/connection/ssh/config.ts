import { availableParallelism } from 'node:os'
import pLimit from 'p-limit'
import type { Login } from '../known-instances.ts'
import { ADDING_UP, type Options, parseSshArguments } from './arguments.ts'
import { type ConfigFiles, readConfigFiles } from './config-files.ts'
import { loginWords } from './login-words.ts'
import { askSshProgram, hasSshProgram, homeArguments } from './program.ts'
import { type SshTarget, targetOf } from './target.ts'

export type Destination = Omit<Login, 'host'>

/** Resolves a host's SSH options from its arguments and the configuration files. `confined` runs no program. */
export function createResolver(confined: boolean): (destination: Destination) => Promise<SshTarget> {
  const filesByName = new Map<string | undefined, ConfigFiles>()
  const fewAtOnce = pLimit(availableParallelism() * 2)
  let builtIn: Promise<Options> | undefined

  /** Only what was set, as the files would give it. */
  async function askForChanges(words: readonly string[], address: string): Promise<Options> {
    builtIn ??= askSshProgram(['-F', '/dev/null'], 'host.invalid')
    const [defaults, options] = await Promise.all([builtIn, fewAtOnce(askSshProgram, words, address)])
    return new Map([...options].filter(([keyword, values]) => String(values) !== String(defaults.get(keyword))))
  }

  return async (destination) => {
    const { address } = destination
    const words = [...homeArguments(), ...loginWords(destination)]
    const given = parseSshArguments(words.slice(homeArguments().length))
    const files = filesByName.get(given.configFile) ?? readConfigFiles(given.configFile)
    filesByName.set(given.configFile, files)
    const intricate = files.intricate || given.options.has('canonicalizehostname')
    const options =
      intricate && !confined && hasSshProgram()
        ? await askForChanges(words, address)
        : merge(given.options, files.optionsFor(address, given.options.get('user')?.[0], !confined))
    return targetOf({ alias: address, words, given, options })
  }
}

function merge(given: Options, configured: Options): Options {
  const merged = new Map<string, readonly string[]>()
  for (const [keyword, values] of [...given, ...configured]) {
    // Of ProxyJump and ProxyCommand the first wins, though "ProxyJump none" leaves room for a command.
    if (keyword === 'proxyjump' && merged.has('proxycommand')) continue
    if (keyword === 'proxycommand' && (merged.get('proxyjump')?.[0] ?? 'none') !== 'none') continue
    const earlier = merged.get(keyword)
    if (!earlier || ADDING_UP.has(keyword)) merged.set(keyword, [...(earlier ?? []), ...values])
  }
  return merged
}
