import { createHash, randomBytes } from 'node:crypto'
import { heedNowAndThen } from '../computing/heed.ts'
import { noteUnrepeatable } from '../computing/waits.ts'
import { MusterError } from '../core/errors.ts'
import type { Value } from '../core/value.ts'
import { numeric } from './objects.ts'
import { typeName } from './text.ts'

const WORDS = 624

/** MT19937, seeded from an array of words, as Matsumoto and Nishimura specify it. */
function mersenneTwister(key: readonly number[]): () => number {
  const state = new Uint32Array(WORDS)
  const word = (index: number) => state[index % WORDS] ?? 0
  const spread = (index: number, factor: number) => Math.imul(word(index - 1) ^ (word(index - 1) >>> 30), factor)
  state[0] = 19650218
  for (let index = 1; index < WORDS; index++) state[index] = spread(index, 1812433253) + index

  let at = 1
  function stir(factor: number, addend: number): void {
    state[at] = (word(at) ^ spread(at, factor)) + addend
    if (++at < WORDS) return
    state[0] = word(WORDS - 1)
    at = 1
  }
  for (let turn = 0; turn < Math.max(WORDS, key.length); turn++) {
    stir(1664525, (key[turn % key.length] ?? 0) + (turn % key.length))
  }
  for (let turn = 1; turn < WORDS; turn++) stir(1566083941, -at)
  state[0] = 0x80000000

  let drawn = 0
  return () => {
    const index = drawn++ % WORDS
    const joined = (word(index) & 0x80000000) | (word(index + 1) & 0x7fffffff)
    let bits = word(index + 397) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0)
    state[index] = bits
    bits ^= bits >>> 11
    bits ^= (bits << 7) & 0x9d2c5680
    bits ^= (bits << 15) & 0xefc60000
    return (bits ^ (bits >>> 18)) >>> 0
  }
}

function seedNumber(seed: Value): bigint {
  if (typeof seed === 'string') {
    return BigInt(`0x${Buffer.from(seed).toString('hex')}${createHash('sha512').update(seed).digest('hex')}`)
  }
  const amount = numeric(seed)
  if (amount !== undefined && Number.isInteger(Number(amount))) return BigInt(amount < 0 ? -amount : amount)
  throw new MusterError(`a seed must be text or an integer, not ${typeName(seed)}`)
}

/** With a seed, draws what Python's `random.Random(seed)` draws. Without one, it is fit for passwords. */
export class Random {
  readonly #word: () => number

  constructor(seed: Value = null) {
    if (seed === null) {
      noteUnrepeatable()
      this.#word = () => randomBytes(4).readUInt32LE()
    } else {
      const key: number[] = []
      for (let rest = seedNumber(seed); rest > 0n || key.length === 0; rest >>= 32n) {
        key.push(Number(rest & 0xffffffffn))
      }
      this.#word = mersenneTwister(key)
    }
  }

  /** From 0 up to, but not including, a positive `limit`. */
  below(limit: bigint): bigint {
    heedNowAndThen()
    const length = limit.toString(2).length
    for (;;) {
      let drawn = 0n
      for (let filled = 0; filled < length; filled += 32) {
        drawn |= BigInt(this.#word() >>> Math.max(0, 32 - (length - filled))) << BigInt(filled)
      }
      if (drawn < limit) return drawn
    }
  }

  choice<Item>(items: { readonly length: number; at(index: number): Item | undefined }): Item {
    const item = items.length > 0 ? items.at(Number(this.below(BigInt(items.length)))) : undefined
    if (item === undefined) throw new MusterError('there is nothing to choose from')
    return item
  }

  shuffled(items: readonly Value[]): Value[] {
    const mixed = [...items]
    for (let last = mixed.length - 1; last > 0; last--) {
      const other = Number(this.below(BigInt(last + 1)))
      ;[mixed[last], mixed[other]] = [mixed[other] ?? null, mixed[last] ?? null]
    }
    return mixed
  }
}
