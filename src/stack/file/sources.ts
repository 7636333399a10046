import { isSeq, parseDocument } from 'yaml'
import type { Emit } from '../../core/events.ts'
import type { Raw } from '../../core/value.ts'
import { valuePosition } from '../../yaml/positions.ts'
import { writtenText } from '../../yaml/variables.ts'
import { chosenName, derivedName, type StackName } from '../name.ts'
import { expand } from './expand.ts'
import { type Given, readGiven, readStackFile, type StackFile } from './read.ts'
import { asData, type Written, writePlaybook } from './write.ts'

export interface PlaybookSource {
  readonly file: string
  /** For a playbook that was generated from the file. */
  readonly text?: string | undefined
  /** What that text says, with the positions of the file. */
  readonly data?: Raw | undefined
}

export interface Sources {
  readonly sources: PlaybookSource[]
  /** A stack file's groups, which exist even with a count of 0. */
  readonly groups: readonly string[]
  readonly stackFile?: StackFile | undefined
}

export function nameOf({ file, settings }: Given): StackName {
  const declared = settings?.get('stack') ?? null
  return settings && declared !== null
    ? chosenName(writtenText(declared), valuePosition(settings, 'stack'))
    : derivedName(file)
}

/** The playbooks that a file stands for. `caller` is asked only for a stack file without `ssh_from`. */
export async function sourcesOf(
  given: Given,
  stack: string,
  caller: () => Promise<string>,
  emit: Emit,
): Promise<Sources> {
  const { file, settings } = given
  if (!settings) return { sources: [{ file }], groups: [] }
  const stackFile = readStackFile(given, settings, emit)
  const { before, after } = await expand(stackFile, { stack, file, caller: stackFile.sshFrom ? '' : await caller() })
  const at = stackFile.positionOf('instances') ?? { file, line: 1, column: 1 }
  const generated = (plays: Written[]) => ({ file, text: writePlaybook(plays), data: asData(plays, at) })
  return {
    sources: [
      generated(before),
      ...(stackFile.plays ? [{ file, text: stackFile.plays }] : []),
      ...(after.length > 0 ? [generated(after)] : []),
    ],
    groups: stackFile.groups.map(({ name }) => name),
    stackFile,
  }
}

/** For `muster check`. It asks the network nothing. */
export async function offlineSources(file: string, emit: Emit): Promise<PlaybookSource[]> {
  const given = readGiven(file)
  return (await sourcesOf(given, nameOf(given).name, async () => '192.0.2.1/32', emit)).sources
}

/** The sources as one playbook, for `plan --expand`. */
export function asOnePlaybook(sources: readonly PlaybookSource[], given: Given): string {
  return sources.map(({ text }) => (text === undefined ? given.text : asBlockList(text))).join('\n')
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
