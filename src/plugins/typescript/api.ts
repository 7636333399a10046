// What `muster-ec2` is at run time. muster-ec2.d.ts has its types.
import { hostPath, Script, sh } from '../../connection/script.ts'
import { MusterError } from '../../core/errors.ts'
import { boolean, dictionary, integer, listOf, number, oneOf, Param, path, text } from '../../modules/sdk/params.ts'
import type { Declaration } from './declaration.ts'
import { checkDeclaration } from './declaration.ts'
import type * as Promised from './muster-ec2.d.ts'
import { kindOf, toJavaScript } from './values.ts'

// Nothing checks a file's types before it runs, so what they would have refused is refused here.
function checkWord(word: unknown): void {
  if (Array.isArray(word)) for (const each of word) checkWord(each)
  else if (!(word instanceof Script || word === false || ['string', 'number', 'undefined'].includes(typeof word))) {
    throw new MusterError(`sh cannot make a word of ${kindOf(word)}`, {
      hint: 'It takes text, numbers, scripts and lists of them, and leaves out undefined and false.',
    })
  }
}

const API = {
  boolean,
  integer,
  number,
  oneOf,
  path,
  text,
  hostPath,
  dictionary: () => dictionary().map(toJavaScript),
  listOf(item: unknown) {
    if (item instanceof Param) return listOf(item)
    throw new MusterError('listOf needs the type of its items', { hint: 'For example: listOf(text()).' })
  },
  sh(...[code, ...words]: Parameters<typeof sh>) {
    if (!Array.isArray(code?.raw)) {
      throw new MusterError('sh takes a template, so that it can quote each value', {
        hint: 'Write sh`touch ${path}`, with no parentheses.',
      })
    }
    checkWord(words)
    return sh(code, ...words)
  },
  hostModule: (definition: Declaration) => checkDeclaration(definition),
} satisfies Record<keyof typeof Promised, unknown>

/** A name that it lacks is an error where it is used, and not an `undefined` that fails somewhere else. */
export const api: object = new Proxy(Object.freeze({ ...API, __esModule: true }), {
  get(exported, name) {
    if (typeof name === 'symbol' || name in exported || name === 'then') return Reflect.get(exported, name)
    throw new MusterError(`muster-ec2 does not export "${name}"`, {
      hint: `It exports: ${Object.keys(API).sort().join(', ')}.`,
    })
  },
})
