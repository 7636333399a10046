import { hostPath, lines, type Script, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { stateOf, statusFields } from '../shared/file-status.ts'
import type { FoundPath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { expandedWord } from '../shared/words.ts'

/** What a link is to lead to. */
export interface LinkSource {
  /** With `~` and `$VAR` expanded. */
  readonly text: string
  readonly exists: boolean
  /** The link's path is this very file already. */
  readonly same: boolean
}

/** It starts no program. A relative source of a symbolic link counts from the link's folder. */
export async function observeLinkSource(host: Host, path: string, src: string, symbolic: boolean): Promise<LinkSource> {
  const output = await host.output(sh`path=${hostPath(path)} src=${expandedWord(src)}; whole=$src
${symbolic && sh`case $src in /*) ;; *) case $path in */*) whole=\${path%/*}/$src;; esac;; esac`}
[ -e "$whole" ] && exists=y || exists=n; [ "$whole" -ef "$path" ] && same=y || same=n
printf %s "$exists$same$src"`)
  return { exists: output[0] === 'y', same: output[1] === 'y', text: output.slice(2) }
}

const FORCE = { hint: 'To replace what is there, add force: true.' }

/** The script that makes the link, or `undefined` if it is there. */
export function symbolicLink(found: FoundPath, source: LinkSource, force: boolean): Script | undefined {
  const { path, link } = found
  const state = stateOf(link?.status ?? found.status)
  if (!force && !source.exists) {
    const hint = 'To make the link all the same, add force: true.'
    throw new TaskFailure(`src file does not exist: ${source.text}`, { path, src: source.text }, { hint })
  }
  if (link?.target === source.text) return undefined
  if (!force && state !== 'absent' && state !== 'link') {
    throw new TaskFailure(
      `refusing to convert from ${state} to symlink for ${path}`,
      { path, ...statusFields(found.status) },
      FORCE,
    )
  }
  return lines([
    state === 'directory' && sh`rmdir -- ${literalPath(path)} || exit`,
    sh`ln -sfn -- ${source.text} ${literalPath(path)} || exit`,
  ])
}

export function hardLink(found: FoundPath, source: LinkSource, force: boolean): Script | undefined {
  const { path, link } = found
  const fields = { dest: path, src: source.text, ...statusFields(found.status) }
  const state = stateOf(link?.status ?? found.status)
  if (!source.exists) throw new TaskFailure('src does not exist', fields)
  if (source.same && !link) return undefined
  if (state === 'directory') throw new TaskFailure(`Cannot link, the directory ${path} is in the way`, fields)
  if (!force && state !== 'absent' && state !== 'link') {
    throw new TaskFailure(`Cannot link, another file exists at ${path}`, fields, FORCE)
  }
  return sh`ln -fn -- ${literalPath(source.text)} ${literalPath(path)} || exit`
}
