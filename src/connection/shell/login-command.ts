import { MusterError } from '../../core/errors.ts'

/** A command that sh, csh and fish all read alike: what any of them treats specially inside quotes is put outside. */
export function loginCommand(words: readonly string[]): string {
  const spell = (word: string) => {
    if (/[\n\0]/.test(word)) throw new MusterError(`${JSON.stringify(word)} must be a single line`)
    return `'${word.replace(/['\\!]/g, "'\\$&'")}'`
  }
  return `exec ${words.map(spell).join(' ')}`
}
