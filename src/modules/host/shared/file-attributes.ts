import { lines, option, type Script, sh, type Word } from '../../../connection/script.ts'
import type { Difference } from '../../../core/events.ts'
import type { Change, Decision } from '../../sdk/host-module.ts'
import { anything, boolean, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { attributeDifference } from './file-difference.ts'
import { type Mode, parseMode } from './file-mode.ts'
import { DEFINE_STAT, type FileStatus, octal, parseStatus, readStatus, statusFields } from './file-status.ts'
import type { FoundPath } from './observe-path.ts'
import { literalPath } from './path-script.ts'

export const modeParam = () =>
  anything()
    .map((value, name) => (value === '' ? undefined : parseMode(value, name)))
    .describe('Octal, as in `"0644"`, or symbolic, as in `u=rw,go=r`.')

const contextPart = (part: string) =>
  text()
    .map((value, name) => {
      if (value !== '_default') return value
      throw new ParameterError(name, `muster does not support ${name}: _default`, 'Name it, or run restorecon.')
    })
    .describe(`The ${part} of the SELinux context, where SELinux is on.`)

const nameOrId = () =>
  text()
    .map((value) => value || undefined)
    .describe('A name or a numeric id.')

/** The parameters that all of Ansible's file modules share. */
export const attributeParams = {
  mode: modeParam(),
  owner: nameOrId(),
  group: nameOrId(),
  seuser: contextPart('user'),
  serole: contextPart('role'),
  setype: contextPart('type'),
  selevel: contextPart('level'),
  attributes: refused('Run chattr in a command task.').aliases('attr'),
  unsafe_writes: boolean()
    .default(false)
    .describe('Write in place if the file cannot be replaced, as on a bind mount.'),
}

const CONTEXT_PARTS = ['seuser', 'serole', 'setype', 'selevel'] as const

/** A module's arguments fit this if it spreads `attributeParams`. */
export interface Attributes extends Partial<Readonly<Record<(typeof CONTEXT_PARTS)[number], string | undefined>>> {
  readonly mode?: Mode | number | undefined
  readonly owner?: string | undefined
  readonly group?: string | undefined
}

/** Attributes with the mode worked out. */
export interface Settings extends Attributes {
  readonly mode?: number | undefined
  readonly isLink?: boolean
}

export const wantsAttributes = (wanted: Attributes): boolean =>
  (['mode', 'owner', 'group', ...CONTEXT_PARTS] as const).some((name) => wanted[name] !== undefined)

function bitsFor({ mode }: Attributes, basis: Parameters<Mode>[0]): number | undefined {
  return typeof mode === 'function' ? mode(basis) : mode
}

/** What to set on a path that is about to be made. */
export function settingsForNew(wanted: Attributes, kind: 'file' | 'directory', umask: number): Settings {
  const directory = kind === 'directory'
  return { ...wanted, mode: bitsFor(wanted, { mode: (directory ? 0o777 : 0o666) & ~umask, directory, umask }) }
}

/** What must be set on an existing path, or `undefined` if it is as wanted. */
export function settingsFor(wanted: Attributes, status: FileStatus, umask: number): Settings | undefined {
  const unless = <T>(value: T, ...present: unknown[]) => (present.includes(value) ? undefined : value)
  const owner = unless(wanted.owner, status.owner, String(status.uid))
  const group = unless(wanted.group, status.group, String(status.gid))
  const basis = { mode: status.mode, directory: status.kind === 'directory', umask }
  const bits = status.kind === 'link' ? undefined : bitsFor(wanted, basis)
  // chown clears the set-id bits, so a wanted mode that has them is set again after it.
  const cleared = (owner ?? group) !== undefined && status.mode & 0o6000
  const [user, role, type, ...level] = status.context?.split(':') ?? []
  const context = status.context && {
    seuser: unless(wanted.seuser, user),
    serole: unless(wanted.serole, role),
    setype: unless(wanted.setype, type),
    selevel: unless(wanted.selevel, level.join(':')),
  }
  const settings = { owner, group, mode: cleared ? bits : unless(bits, status.mode), ...context }
  return wantsAttributes(settings) ? { ...settings, isLink: status.kind === 'link' } : undefined
}

/**
 * Given a link to a folder, `chown -h` of uutils 0.3 to 0.8 changes the folder. It follows no link that it meets on
 * its way down, so there the link is reached by a second name, in a folder that only this user can enter.
 */
const chownLinks = (ownership: string, paths: Word) => sh`for link in ${paths}; do
  if [ -d "$link" ] && chown --version 2>/dev/null | grep -q uutils; then
    aside=$(mktemp -d "$(dirname -- "$link")/.muster.XXXXXX") || exit
    mkdir "$aside/in" && ln -P -- "$link" "$aside/in/link" && chown -hR -- ${ownership} "$aside/in"
    outcome=$?; rm -rf "$aside"; [ $outcome = 0 ] || exit $outcome
  else chown -h -- ${ownership} "$link" || exit
  fi
done`

/** Sets attributes on paths, never through a link, and ends the script if that fails. */
export function setAttributes(paths: Word, settings: Settings): Script {
  const { owner, group, mode, seuser, serole, setype, selevel } = settings
  const context = [option('-u', seuser), option('-r', serole), option('-t', setype), option('-l', selevel)]
  const ownership = (owner ?? '') + (group === undefined ? '' : `:${group}`)
  return lines([
    sh`:`,
    ownership !== '' &&
      (settings.isLink ? chownLinks(ownership, paths) : sh`chown -h -- ${ownership} ${paths} || exit`),
    // With fewer than five digits, GNU chmod keeps a directory's set-id bits.
    mode !== undefined && sh`chmod -- ${mode.toString(8).padStart(5, '0')} ${paths} || exit`,
    context.some(Boolean) && sh`[ ! -e /sys/fs/selinux/enforce ] || chcon -h ${context} -- ${paths} || exit`,
  ])
}

/** How to make a path with its mode from the start, which saves starting `chmod`. */
export interface Birth {
  readonly umask: Script
  /** What is still to be set. */
  readonly rest: Settings
  /** After `readStatus`: sets the mode all the same where a default ACL or a set-gid folder has had its say. */
  confirm(path: Word): Script
}

/** `undefined` if no umask gives the mode, or if the wrong group would have its rights for a moment. */
export function birthWith(settings: Settings, kind: 'file' | 'directory'): Birth | undefined {
  const { mode, group } = settings
  const [type, widest] = kind === 'file' ? [0o100000, 0o666] : [0o040000, 0o777]
  if (mode === undefined || mode & ~widest || (group !== undefined && (mode >> 3) % 8 !== mode % 8)) return undefined
  return {
    umask: sh`umask ${octal(0o777 & ~mode)}`,
    rest: { ...settings, mode: undefined },
    confirm: (path) => sh`case \${status#*/} in ${(type | mode).toString(16)}/*) ;;
*) ${setAttributes(path, { mode })}; ${readStatus(path)};; esac`,
  }
}

/** Runs a script and adds the path's owner, mode, size and so on to the result, in one round trip. */
export function changeThenDescribe(script: Script, path: string, birth?: Birth): Change {
  const described = [DEFINE_STAT, readStatus(literalPath(path)), birth?.confirm(literalPath(path))]
  const whole = lines([birth?.umask, script, ...described, sh`printf %s "$status"`])
  return async (host) => statusFields(parseStatus(await host.output(whole)))
}

function settingsDifference(path: string, status: FileStatus, settings: Settings): Difference {
  const { owner, group, mode } = settings
  const context = CONTEXT_PARTS.map((part, index) => settings[part] ?? status.context?.split(':')[index]).join(':')
  return attributeDifference(path, {
    ...(group !== undefined && { group: [status.group, group] }),
    ...(mode !== undefined && { mode: [octal(status.mode), octal(mode)] }),
    ...(owner !== undefined && { owner: [status.owner, owner] }),
    ...(CONTEXT_PARTS.some((part) => settings[part]) && { secontext: [status.context, context] }),
  })
}

/** Brings an existing path's attributes in line. */
export function ensureAttributes(found: FoundPath, wanted: Attributes): Decision {
  const { status, realPath, umask } = found
  const settings = status && settingsFor(wanted, status, umask)
  if (!settings) return { changes: [], fields: statusFields(status) }
  return {
    changes: [changeThenDescribe(setAttributes(literalPath(realPath), settings), realPath)],
    fields: statusFields(status),
    differences: [settingsDifference(found.path, status, settings)],
  }
}
