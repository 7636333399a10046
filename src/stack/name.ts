import { basename, dirname, parse, resolve } from 'node:path'
import { MusterError, type Position } from '../core/errors.ts'

export interface StackName {
  readonly name: string
  /** Made from the file's path, so two different stacks could arrive at it. */
  readonly derived: boolean
}

/** It must serve as a tag, a filter, a folder and a word in a command. */
export const STACK_NAME = /^[A-Za-z0-9][\w.-]{0,99}$/

export function chosenName(name: string, at?: Position): StackName {
  if (STACK_NAME.test(name)) return { name, derived: false }
  throw new MusterError(`${JSON.stringify(name)} cannot be the name of a stack`, {
    at,
    hint: 'Use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or a digit.',
  })
}

export function derivedName(file: string): StackName {
  const words = `${basename(dirname(resolve(file)))}-${parse(file).name}`
  const name = words.replace(/[^\w.-]+/g, '-').replace(/^[^A-Za-z0-9]+/, '')
  return { name: name.slice(0, 100) || 'stack', derived: true }
}
