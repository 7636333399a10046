// Output arrives in chunks that are cut anywhere, and a secret can be masked only whole.
import { StringDecoder } from 'node:string_decoder'
import { isEncodedKey, PRIVATE_KEY } from './key-text.ts'
import { findSecrets, unfinishedSecretFrom } from './secrets.ts'

/** A line that has grown so long is given in parts. */
const LONGEST_LINE = 1024 * 1024

export interface LineGatherer {
  /** Gives the lines that are now whole, with their ends. No secret reaches beyond them. */
  add(bytes: Buffer): string
  /** Gives the rest. */
  end(): string
}

/** With `progress`, a carriage return ends a line too, as a progress bar uses it. */
export function lineGatherer({ progress }: { progress: boolean }): LineGatherer {
  const decoder = new StringDecoder()
  let held = ''

  function startOfLine(at: number): number {
    const afterReturn = progress && at > 1 ? held.lastIndexOf('\r', at - 2) + 1 : 0
    return Math.max(at > 0 ? held.lastIndexOf('\n', at - 1) + 1 : 0, afterReturn)
  }

  function safeEnd(): number {
    const isOverlong = held.length > LONGEST_LINE
    if (isEncodedKey(held) && !isOverlong) return 0
    const keys = Array.from(isOverlong ? [] : held.matchAll(PRIVATE_KEY), ({ index, 0: key }) => ({
      start: index,
      end: /-----END .*-----$/.test(key.slice(-80)) ? index + key.length : Number.POSITIVE_INFINITY,
    }))
    const spans = [...findSecrets(held), ...keys].sort((a, b) => b.start - a.start)
    const back = (at: number) => startOfLine(at) || (isOverlong ? at : 0)
    return spans.reduce(
      (cut, { start, end }) => (start < cut && cut < end ? back(start) : cut),
      back(unfinishedSecretFrom(held)),
    )
  }

  return {
    add(bytes) {
      const text = decoder.write(bytes)
      held += text
      if (!/[\r\n]/.test(text) && held.length <= LONGEST_LINE) return ''
      const whole = held.slice(0, safeEnd())
      held = held.slice(whole.length)
      return whole
    },
    end: () => held + decoder.end(),
  }
}
