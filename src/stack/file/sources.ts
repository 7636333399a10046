import { isSeq, parseDocument } from 'yaml'
import type { Emit } from '../../core/events.ts'
import type { Raw } from '../../core/value.ts'
import { valuePosition } from '../../yaml/positions.ts'
import { writtenText } from '../../yaml/variables.ts'
import type { CallerKey } from '../caller-key.ts'
import { chosenName, derivedName, type StackName } from '../name.ts'
import { expand } from './expand.ts'
import { type Given, readGiven, readStackFile, type StackFile } from './read.ts'
import { teamKeysPlay } from './team-keys.ts'
import { asData, type Written, writePlaybook } from './write.ts'

export interface PlaybookSource {
  readonly file: string
  /** For a playbook that was generated from the file. */
  readonly text?: string | undefined
  /** What that text says, with the positions of the file. */
  readonly data?: Raw | undefined
  /** It takes back the keys of an `authorized_keys` that the file no longer has, and runs only if a host has any. */
  readonly onlyRevokes?: boolean
}

export interface Sources {
  readonly sources: PlaybookSource[]
  /** A stack file's groups, which exist even with a count of 0. */
  readonly groups: readonly string[]
  readonly stackFile?: StackFile | undefined
  readonly callerKey: CallerKey
}

export function nameOf({ file, settings }: Given): StackName {
  const declared = settings?.get('stack') ?? null
  return settings && declared !== null
    ? chosenName(writtenText(declared), valuePosition(settings, 'stack'))
    : derivedName(file)
}

export interface Caller {
  /** Asked only for a stack file without `ssh_from`. */
  range(): Promise<string>
  key(team: StackFile['teamKeys']): Promise<CallerKey>
  needsNoKey(team: StackFile['teamKeys']): boolean
}

/** The playbooks that a file stands for. */
export async function sourcesOf(given: Given, stack: string, caller: Caller, emit: Emit): Promise<Sources> {
  const { file, settings } = given
  if (!settings) return { sources: [{ file }], groups: [], callerKey: await caller.key(undefined) }
  const stackFile = readStackFile(given, settings, emit)
  const { groups, teamKeys, sshFrom } = stackFile
  const [callerKey, needsNoKey] = [await caller.key(teamKeys), caller.needsNoKey(teamKeys)]
  const range = sshFrom ? '' : await caller.range()
  const { before, after } = await expand(stackFile, { stack, file, callerKey, needsNoKey, caller: range })
  const at = stackFile.positionOf('instances') ?? { file, line: 1, column: 1 }
  const generated = (plays: Written[]) => ({ file, text: writePlaybook(plays), data: asData(plays, at) })
  return {
    sources: [
      generated(before),
      ...(teamKeys || groups.length === 0 ? [] : [{ ...generated([teamKeysPlay([], groups, at)]), onlyRevokes: true }]),
      ...(stackFile.plays ? [{ file, text: stackFile.plays }] : []),
      ...(after.length > 0 ? [generated(after)] : []),
    ],
    groups: groups.map(({ name }) => name),
    callerKey,
    stackFile,
  }
}

/** For `muster check`. It asks the network nothing. */
export async function offlineSources(file: string, emit: Emit): Promise<PlaybookSource[]> {
  const given = readGiven(file)
  const caller: Caller = {
    range: async () => '192.0.2.1/32',
    key: async () => ({}),
    needsNoKey: (team) => !!team?.length,
  }
  return (await sourcesOf(given, nameOf(given).name, caller, emit)).sources
}

/** The sources as one playbook, for `plan --expand`. */
export function asOnePlaybook(sources: readonly PlaybookSource[], given: Given): string {
  return sources
    .filter(({ onlyRevokes }) => !onlyRevokes)
    .map(({ text }) => (text === undefined ? given.text : asBlockList(text)))
    .join('\n')
}

function asBlockList(text: string): string {
  const [indent = ''] = /^ *(?=\S)/m.exec(text) ?? []
  if (text.trimStart().startsWith('[')) return writeBlockList(text)
  return `${text.replace(new RegExp(`^ {0,${indent.length}}`, 'gm'), '').trim()}\n`
}

function writeBlockList(flowList: string): string {
  const document = parseDocument(flowList.trim(), { schema: 'failsafe', logLevel: 'silent' })
  if (isSeq(document.contents)) document.contents.flow = false
  return document.toString({ lineWidth: 0 })
}
