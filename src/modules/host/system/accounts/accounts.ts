import { lines, type Script, sh, type Word } from '../../../../connection/script.ts'
import type { Fields } from '../../../../core/value.ts'
import type { Host } from '../../../sdk/host.ts'
import type { Change } from '../../../sdk/host-module.ts'
import { text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { SYSTEM_PATH } from '../../shared/survey.ts'

export interface Group {
  readonly name: string
  readonly gid: number
  readonly members: readonly string[]
}

export interface Account {
  readonly name: string
  readonly uid: number
  readonly gid: number
  readonly comment: string
  readonly home: string
  readonly shell: string
}

export function parseGroup(row: string): Group | undefined {
  const [name, , gid, members = ''] = row.trim().split(':')
  return name ? { name, gid: Number(gid), members: members.split(',').filter(Boolean) } : undefined
}

export function parseAccount(row: string): Account | undefined {
  const [name, , uid, gid, comment = '', home = '', shell = ''] = row.trim().split(':')
  return name ? { name, uid: Number(uid), gid: Number(gid), comment, home, shell } : undefined
}

/** The name of a user or group. */
export const accountName = () =>
  text().map((name, parameter) => {
    if (/^[^-:\n][^:\n]*$/.test(name)) return name
    const hint = 'A name is not empty, has no colon or line break, and does not start with a dash.'
    throw new ParameterError(parameter, `${JSON.stringify(name)} cannot name a user or group`, hint)
  })

/** Overrides a setting of login.defs. */
export const loginDefault = (key: string, value: string | number | undefined): Word =>
  value !== undefined && ['-K', `${key}=${value}`]

/** A new account is no open shell's concern. What `describe` sends travels behind the command. */
export function accountCreation(command: Script, describe?: (host: Host) => Promise<Fields>): Change {
  return async (host) => {
    const creating = host.output(lines([SYSTEM_PATH, command]), { foreign: true })
    const describing = describe?.(host)
    await Promise.allSettled([creating, describing])
    return creating.then(() => describing)
  }
}

/** A shell keeps the groups that it started with, so open ones are replaced afterwards. */
export function accountChange(command: Script, stdin?: string): Change {
  return async (host) => {
    await host.output(lines([SYSTEM_PATH, command]), { stdin, foreign: true })
    await host.link.connection.reopenShells()
    return undefined
  }
}

/** usermod and userdel refuse a user who has a process, and an idle shell of an earlier task is one. */
export const endIdleShells: Change = async (host) => {
  await host.link.connection.reopenShells()
  return undefined
}

export const findAccount = (name: string): Script => sh`getent passwd -- ${name}`
export const findGroup = (name: string): Script => sh`getent group -- ${name}`
