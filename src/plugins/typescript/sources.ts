// Turns a user's TypeScript into JavaScript, and a place in that back into one in the file.
import { SourceMap } from 'node:module'
import { decodeText, FILE_LIMIT_MIB, readBytes } from '../../core/disk.ts'
import { MusterError, messageOf, type Position } from '../../core/errors.ts'

const texts = new Map<string, string>()

/** Each line stays where it was. */
function transform(file: string, text: string, withMap = false) {
  // It has a bundle of its own, which is read only now.
  const sucrase: typeof import('sucrase') = require('sucrase')
  return sucrase.transform(text, {
    transforms: ['typescript', 'imports'],
    disableESTransforms: true,
    ...(withMap && { filePath: file, sourceMapOptions: { compiledFilename: file } }),
  })
}

export function javaScriptOf(file: string): string {
  const text = decodeText(readBytes(file, FILE_LIMIT_MIB), file).replace(/\r\n?/g, '\n')
  texts.set(file, text)
  try {
    return transform(file, text).code
  } catch (error) {
    const [, message = '', line = 1, column = 1] = /^(.*?)(?: \((\d+):(\d+)\))?$/s.exec(messageOf(error)) ?? []
    throw new MusterError(`invalid TypeScript: ${message}`, { at: { file, line: +line, column: +column } })
  }
}

/** The innermost place in a user's file that a stack trace names. */
export function placeIn(stack: string | undefined): Position | undefined {
  for (const frame of stack?.split('\n') ?? []) {
    const [, start = '', line = 0, column = 0] = /^\s+at (.*):(\d+):(\d+)\)?$/.exec(frame) ?? []
    const [file, text] = [...texts].findLast(([file]) => start.endsWith(file) && isWhole(start, file)) ?? []
    if (file === undefined || text === undefined) continue
    const { sourceMap } = transform(file, text, true)
    const map = new SourceMap({ sourcesContent: [], sourceRoot: '', ...sourceMap } as SourceMap['payload'])
    const entry = map.findEntry(+line - 1, +column - 1)
    const isOnLine = 'originalLine' in entry && entry.originalLine === +line - 1
    return { file, line: +line, column: isOnLine ? entry.originalColumn + 1 : 1 }
  }
  return undefined
}

const isWhole = (frame: string, file: string) => /(^|[ (])$/.test(frame.slice(0, -file.length))

/** Where a word first stands outside a comment, for an error that has no trace through the file. */
export function placeOfWord(file: string, word: string): Position {
  for (const [index, line] of (texts.get(file) ?? '').split('\n').entries()) {
    const found = /^\s*(\/[/*]|\*)/.test(line) ? [] : [...line.matchAll(/[\w$]+/g)]
    const column = found.find(([each]) => each === word)?.index
    if (column !== undefined) return { file, line: index + 1, column: column + 1, length: word.length }
  }
  return { file, line: 1, column: 1 }
}
