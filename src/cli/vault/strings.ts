import { buffer } from 'node:stream/consumers'
import { stringify } from 'yaml'
import { EXIT, MusterError } from '../../core/errors.ts'
import { replaceFiles } from '../../vault/replace-files.ts'
import { withInvocation } from '../invocation.ts'
import { type KeyFlags, sealer } from './keyring.ts'

interface Flags extends KeyFlags {
  readonly name?: string[] | undefined
  readonly 'stdin-name'?: string | undefined
  readonly prompt?: boolean | undefined
  readonly output?: string | undefined
}

/** Prints each text as a `!vault` value for a YAML file. With none, it is asked for at a terminal, and else read from the input. */
export const encryptStrings = (given: readonly string[], flags: Flags) =>
  withInvocation(flags, async (invocation) => {
    const { prompter } = invocation
    const texts = given.filter((text) => text !== '-')
    const takesInput =
      texts.length < given.length || texts.length === 0 || flags.prompt || flags['stdin-name'] !== undefined
    const names = [...(flags.name ?? [])]
    if (flags['stdin-name'] !== undefined) names[texts.length] = flags['stdin-name']
    if (names.length > texts.length + Number(Boolean(takesInput)))
      throw new MusterError('there are more names than texts')
    const seal = await sealer(flags, invocation)
    const contents: Buffer[] = texts.map((text) => Buffer.from(text))
    if (takesInput) {
      const asks = flags.prompt || prompter.interactive
      contents.push(
        asks ? Buffer.from(await prompter.ask('Text to encrypt: ', { hidden: true })) : await buffer(process.stdin),
      )
    }
    if (contents.some(({ length }) => length === 0)) throw new MusterError('the text to encrypt is empty')
    const values = contents.map((content, index) => {
      const key =
        names[index] === undefined ? '' : `${stringify(names[index], { version: '1.1', directives: false }).trim()}: `
      return `${key}!vault |\n${seal(content).replace(/^(?=.)/gm, ' '.repeat(10))}`
    })
    if (flags.output === undefined || flags.output === '-') process.stdout.write(values.join(''))
    else replaceFiles([{ path: flags.output, content: values.join('') }])
    return EXIT.done
  })
