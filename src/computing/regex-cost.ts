/** At most `factor * (length + 1) ** degree` ways to try a pattern on a text of some length. */
interface Ways {
  readonly factor: number
  readonly degree: number
}

/** A tenth of a second or so. */
const MOST_STEPS = 30_000_000

const ONE: Ways = { factor: 1, degree: 0 }
const ONE_A_CHARACTER: Ways = { factor: 1, degree: 1 }
const COUNTLESS: Ways = { factor: Number.POSITIVE_INFINITY, degree: 0 }

const TOKEN =
  /(?<reference>\\k<\w+>|\\[1-9]\d*)|\\[upP]\{[\w=]+\}|\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|<\w+>|:))?|(?<repeat>[*+?]|\{\d+,?\d*\})\??|./gs

const inSequence = (a: Ways, b: Ways): Ways => ({ factor: a.factor * b.factor, degree: a.degree + b.degree })
const either = (a: Ways, b: Ways): Ways => ({ factor: a.factor + b.factor, degree: Math.max(a.degree, b.degree) })

function repeated(body: Ways, repeat: string): Ways {
  if (repeat === '?') return either(body, ONE)
  const most = Number(/(\d+)\}/.exec(repeat)?.[1] ?? Number.NaN)
  if (most >= 0) return { factor: (most + 1) * body.factor ** most, degree: body.degree * most }
  // A choice within a repeat multiplies with every character.
  return body.factor === 1 && body.degree === 0 ? ONE_A_CHARACTER : COUNTLESS
}

function waysOf(source: string): Ways & { readonly anchored: boolean } {
  const tokens = source.matchAll(TOKEN)
  let anchored = /^\^(?![*+?{])/.test(source)
  function alternatives(outermost: boolean): Ways {
    let [earlier, before, last] = [{ factor: 0, degree: 0 }, ONE, ONE]
    for (let token = tokens.next().value; token && token[0] !== ')'; token = tokens.next().value) {
      const { reference, repeat } = token.groups ?? {}
      if (repeat) last = repeated(last, repeat)
      else if (token[0] === '|') {
        ;[earlier, before, last] = [either(earlier, inSequence(before, last)), ONE, ONE]
        anchored &&= !outermost
      } else {
        before = inSequence(before, last)
        last = token[0].startsWith('(') ? alternatives(false) : reference ? ONE_A_CHARACTER : ONE
      }
    }
    return either(earlier, inSequence(before, last))
  }
  return { ...alternatives(true), anchored }
}

/** The length of text up to which `regex` is sure to be quick, however it backtracks. It errs on the short side. */
export function longestQuickText(regex: RegExp): number {
  const { factor, degree, anchored } = waysOf(regex.source)
  const startsOnce = regex.sticky || (anchored && !regex.multiline)
  if (!(factor <= MOST_STEPS)) return -1
  return Math.floor((MOST_STEPS / factor) ** (1 / (degree + (startsOnce ? 0 : 1) || 1))) - 1
}
