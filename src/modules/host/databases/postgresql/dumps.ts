import { hostPath, lines, option, type Script, sh } from '../../../../connection/script.ts'
import { splitWords } from '../../../../words/shell-words.ts'
import type { Change } from '../../../sdk/host-module.ts'
import { extensionOf, loadDump, saveDump } from '../dump-files.ts'
import { complaintsOf, connectionOption, type Login, roleSwitch, withPrograms } from './client.ts'

/** By the file's extension. Any other file holds SQL. */
const ARCHIVES = new Map(Object.entries({ tar: 'tar', pgc: 'custom', dir: 'directory' }))

function transfer(login: Login, script: Script): Change {
  return async (host) => {
    const cleanUp = sh`draft=; trap 'rm -f "$draft"' EXIT; trap 'exit 1' HUP INT PIPE TERM`
    const stderr = complaintsOf(await withPrograms(host, login, lines([cleanUp, script])))
    const [error, ...more] = stderr.match(/(?<=\bERROR: +)\S.*/g) ?? []
    if (error) {
      const hint = 'To stop at the first, add target_opts: --set ON_ERROR_STOP=1'
      host.warn(`${more.length + 1} of the statements for ${login.login_db} failed. The first: ${error}`, hint)
    }
    return { rc: 0, msg: '', stderr }
  }
}

const archiveFlags = (login: Login, format: string | undefined) => [
  ['--no-password', connectionOption(login)],
  [option('--role', login.session_role), option('--format', format)],
]

export function dump(login: Login, target: string, extra: readonly string[]): Change {
  const format = ARCHIVES.get(extensionOf(target))
  const command = sh`pg_dump ${archiveFlags(login, format)} ${extra.flatMap((each) => splitWords(each))}`
  return transfer(login, format === 'directory' ? sh`${command} --file ${hostPath(target)}` : saveDump(command, target))
}

export function restore(login: Login, target: string, extra: string): Change {
  const format = ARCHIVES.get(extensionOf(target))
  if (format) {
    return transfer(login, sh`pg_restore ${archiveFlags(login, format)} ${splitWords(extra)} ${hostPath(target)}`)
  }
  const first = roleSwitch(login).map(({ text }) => `--command=${text}`)
  const flags = ['--no-psqlrc', '--no-password', connectionOption(login), splitWords(extra), first, '--file=-']
  return transfer(login, loadDump(target, sh`psql ${flags} >/dev/null`))
}
