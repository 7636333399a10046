import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { Tuple, tuple } from '../../python/objects.ts'
import { capitalize, center, replace, split, splitFromEnd, strip } from '../../python/str.ts'
import { characters, splitLines } from '../../python/text.ts'
import { checkLimit } from '../limits.ts'
import { getSlice, sliceRange } from '../runtime/access.ts'
import { Bytes, encode } from '../runtime/bytes.ts'
import { asDict, asInteger, asText, flag, itemsOf, lengthOf, optional } from '../runtime/convert.ts'
import { repeatText } from '../runtime/operators.ts'
import { bare, type Routine, type Routines, takes } from '../runtime/routine.ts'
import { braceFormat } from './format.ts'

const matching = (pattern: RegExp) => bare((text: string) => pattern.test(text))
const part = (text: string, start?: Value, end?: Value) => asText(getSlice(text, [start, end]))

export const isLower = (text: string) => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text)
export const isUpper = (text: string) => /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text)
const titled = (text: string) => text.replace(/\p{Cased}+/gu, capitalize)

function finder(direction: 'indexOf' | 'lastIndexOf', required: boolean): Routine<string> {
  return takes('sub start? end?', (text, sub, start, end) => {
    const searched = part(text, start, end)
    const found = searched[direction](asText(sub))
    if (found >= 0) return sliceRange(lengthOf(text), [start]).start + lengthOf(searched.slice(0, found))
    if (required) throw new MusterError(`the text does not contain "${sub}"`)
    return -1
  })
}

function edge(side: 'startsWith' | 'endsWith'): Routine<string> {
  return takes('prefix start? end?', (text, wanted, start, end) =>
    (wanted instanceof Tuple ? wanted : [wanted]).some((each) => part(text, start, end)[side](asText(each))),
  )
}

function partition(direction: 'indexOf' | 'lastIndexOf'): Routine<string> {
  return takes('sep', (text, given) => {
    const separator = asText(given)
    if (separator === '') throw new MusterError('the separator is empty')
    const at = text[direction](separator)
    if (at >= 0) return tuple([text.slice(0, at), separator, text.slice(at + separator.length)])
    return tuple(direction === 'indexOf' ? [text, '', ''] : ['', '', text])
  })
}

function padder(place: (text: string, padding: string, fill: string) => string): Routine<string> {
  return takes('width fillchar?', (text, width, fill = ' ') => {
    if (lengthOf(asText(fill)) !== 1) throw new MusterError('the fill must be one character')
    return place(text, repeatText(asText(fill), asInteger(width) - lengthOf(text)), asText(fill))
  })
}

export function joinTexts(texts: readonly string[], separator: string): string {
  checkLimit(
    'characters of generated text',
    texts.reduce((total, text) => total + text.length + separator.length, 0),
  )
  return texts.join(separator)
}

export const splitText: Routine<string> = takes('sep? maxsplit?', (text, separator, most = -1) =>
  split(text, optional(separator, asText), asInteger(most)),
)

export const TEXT_METHODS: Routines<string> = {
  upper: bare((text) => text.toUpperCase()),
  lower: bare((text) => text.toLowerCase()),
  casefold: bare((text) => text.toUpperCase().toLowerCase()),
  capitalize: bare(capitalize),
  title: bare(titled),
  swapcase: bare((text) =>
    text.replace(/\p{Cased}/gu, (one) => (isUpper(one) ? one.toLowerCase() : one.toUpperCase())),
  ),
  strip: takes('chars?', (text, chars) => strip(text, optional(chars, asText))),
  lstrip: takes('chars?', (text, chars) => strip(text, optional(chars, asText), 'start')),
  rstrip: takes('chars?', (text, chars) => strip(text, optional(chars, asText), 'end')),
  removeprefix: takes('prefix', (text, prefix) =>
    text.startsWith(asText(prefix)) ? text.slice(asText(prefix).length) : text,
  ),
  removesuffix: takes('suffix', (text, suffix) =>
    text.endsWith(asText(suffix)) ? text.slice(0, text.length - asText(suffix).length) : text,
  ),
  split: splitText,
  rsplit: takes('sep? maxsplit?', (text, separator, most = -1) =>
    splitFromEnd(text, optional(separator, asText), asInteger(most)),
  ),
  splitlines: takes('keepends?', (text, keepEnds) => splitLines(text, flag(keepEnds))),
  partition: partition('indexOf'),
  rpartition: partition('lastIndexOf'),
  join: takes('items', (text, items) => joinTexts(itemsOf(items).map(asText), text)),
  replace: takes('old new count?', (text, old, fresh, count = -1) =>
    replace(text, asText(old), asText(fresh), asInteger(count)),
  ),
  startswith: edge('startsWith'),
  endswith: edge('endsWith'),
  find: finder('indexOf', false),
  rfind: finder('lastIndexOf', false),
  index: finder('indexOf', true),
  rindex: finder('lastIndexOf', true),
  count: takes('sub start? end?', (text, sub, start, end) =>
    sub === '' ? lengthOf(part(text, start, end)) + 1 : part(text, start, end).split(asText(sub)).length - 1,
  ),
  ljust: padder((text, padding) => text + padding),
  rjust: padder((text, padding) => padding + text),
  center: padder((text, padding, fill) => center(text, lengthOf(text + padding), fill)),
  zfill: takes('width', (text, width) =>
    text.replace(/^[-+]?/, (sign) => sign + repeatText('0', asInteger(width) - lengthOf(text))),
  ),
  expandtabs: takes('tabsize?', (text, size = 8) =>
    text.replace(
      /([^\t\r\n]*)\t/g,
      (_, run: string) => run + repeatText(' ', asInteger(size) - (characters(run).length % asInteger(size) || 0)),
    ),
  ),
  format: (text, { args, kwargs, site }) => braceFormat(text, args, kwargs, site),
  format_map: takes('mapping', (text, mapping, { site }) => braceFormat(text, [], asDict(mapping), site)),
  encode: takes('encoding?', (text, encoding) => new Bytes(encode(text, optional(encoding, asText)))),
  isdigit: matching(/^[\p{Nd}\xb2\xb3\xb9]+$/u),
  isdecimal: matching(/^\p{Nd}+$/u),
  isnumeric: matching(/^\p{N}+$/u),
  isalpha: matching(/^\p{L}+$/u),
  isalnum: matching(/^[\p{L}\p{N}]+$/u),
  isspace: matching(/^\s+$/),
  isascii: matching(/^\p{ASCII}*$/u),
  isprintable: matching(/^(?: |[^\p{C}\p{Z}])*$/u),
  isidentifier: matching(/^[\p{ID_Start}_]\p{ID_Continue}*$/u),
  islower: bare(isLower),
  isupper: bare(isUpper),
  istitle: bare((text) => /\p{Cased}/u.test(text) && titled(text) === text),
}
