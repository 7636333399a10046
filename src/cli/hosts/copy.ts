import { join } from 'node:path'
import { download, upload } from '../../connection/transfer.ts'
import { exists, expandHome, isFile } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import { withInvocation } from '../invocation.ts'
import { headingOf, type Job, onEachHost } from './each-host.ts'
import { limited, takeFile } from './host-choice.ts'
import { type ReachFlags, stackLogins } from './stack-logins.ts'

const HINT = 'For example: muster cp stack.yml app.tar web:/tmp/, or muster cp stack.yml db-1:/var/log/syslog .'

/** As for scp, a colon after a slash is part of a local name. A pattern's own colons stand in brackets, or are written as commas. */
function sideOf(word: string): { pattern?: string; path: string } {
  const [, pattern, path = ''] = /^((?:[^:/[]|\[[^\]/]*\]|:(?=[!&][^/]*:))+):(.*)$/s.exec(word) ?? []
  return pattern === undefined ? { path: word } : { pattern, path: path || '.' }
}

export const copy = (words: readonly string[], flags: ReachFlags) =>
  withInvocation(flags, async (invocation) => {
    const [file, paths] = flags.stack !== undefined && words.length === 2 ? [undefined, words] : takeFile(words, flags)
    const [from, to, ...more] = paths.map(sideOf)
    if (!from || !to || more.length > 0)
      throw new MusterError('cp takes a stack, one source and one destination', { hint: HINT })
    const pattern = from.pattern ?? to.pattern
    if (pattern === undefined || (from.pattern && to.pattern)) {
      throw new MusterError('exactly one side must be PATTERN:PATH', { hint: HINT })
    }
    const local = expandHome((from.pattern ? to : from).path)
    if (to.pattern && !exists(local)) throw new MusterError(`${local} does not exist`)
    const logins = await stackLogins(file, flags, invocation)
    const hosts = limited(logins, pattern, flags.limit)
    const isApart = from.pattern !== undefined && hosts.length > 1
    if (isApart && isFile(local)) {
      throw new MusterError(`${local} is a file, and ${hosts.length} hosts each have something to copy`, {
        hint: 'Give a folder. It gets one for each host.',
      })
    }
    const { signal } = invocation
    const run: Job['run'] = async (shell, { name }) => {
      const arrived = from.pattern
        ? await download(shell, from.path, isApart ? `${join(local, name)}/` : local, signal)
        : await upload(shell, local, to.path, signal)
      return ['changed', { msg: `copied to ${arrived}` }]
    }
    return onEachHost(
      hosts,
      { task: headingOf(`cp ${paths.join(' ')}`, 'copy'), run },
      logins,
      flags,
      invocation,
    ).finally(logins.recorded)
  })
