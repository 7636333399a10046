// The system's `ssh` program.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { badSetUp } from '../link.ts'
import { localAccount } from '../local-account.ts'
import type { Options } from './arguments.ts'
import { userConfigFile } from './config-files.ts'

export const hasSshProgram = (): boolean =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, 'ssh')))

/** `ssh` looks in the account's home folder, whatever $HOME says; muster goes by $HOME. A later -F wins over this. */
export const homeArguments = (): string[] =>
  homedir() !== localAccount().homedir && existsSync(userConfigFile()) ? ['-F', userConfigFile()] : []

/** Every option, as `ssh -G` resolves it. */
export function askSshProgram(words: readonly string[], host: string): Promise<Options> {
  return new Promise((resolve, reject) => {
    execFile('ssh', ['-G', '-T', ...words, '--', host], (error, stdout, stderr) => {
      if (error) return reject(badSetUp(`ssh refuses its configuration: ${stderr.trim() || error.message}`))
      const options = new Map<string, string[]>()
      for (const [, name = '', value = ''] of stdout.matchAll(/^(\S+) (.*)$/gm)) {
        const keyword = name.toLowerCase()
        const spelt = keyword === 'identityfile' ? `"${value}"` : value
        options.set(keyword, [...(options.get(keyword) ?? []), spelt])
      }
      resolve(options)
    })
  })
}
