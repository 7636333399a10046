import { AsyncLocalStorage } from 'node:async_hooks'

/** Not a `MusterError`, so that nothing which forgives a template's errors forgives this. */
export class TimedOut extends Error {
  readonly seconds: number

  constructor(seconds: number) {
    super(`the task timed out after ${seconds} s`)
    this.seconds = seconds
  }
}

const LONGEST_TIMER_MS = 2 ** 31 - 1

/** How long slow computations have held up everything else, and up to when that is counted. */
const heldUp = { total: 0, until: 0 }
// Following promises slows them all on Node 20, so that is on only while some limit needs it.
const acrossAwaits = new AsyncLocalStorage<TimeLimit>()
let awaiting = 0
let computing: TimeLimit | undefined
let stopping = false

/** Not at once, as a loop's next item would only turn it on again. */
function stopFollowingSoon(): void {
  if (stopping) return
  stopping = true
  setTimeout(() => {
    stopping = false
    if (awaiting === 0) acrossAwaits.disable()
  }).unref()
}

const currentLimit = () => computing ?? (awaiting > 0 ? acrossAwaits.getStore() : undefined)

/** A task's `timeout`. Its clock runs only while the task works, and stands while another's computation holds it up. */
export class TimeLimit {
  readonly seconds: number
  #spent = 0
  #ownHoldUps = 0
  #startedAt: number | undefined

  constructor(seconds: number) {
    this.seconds = seconds
  }

  get isUp(): boolean {
    return this.#left(performance.now()) <= 0
  }

  /** Past the limit, `heed` throws `TimedOut` within `work`. */
  during<Result>(work: () => Result): Result {
    const outer = computing
    computing = this
    this.#start()
    try {
      return work()
    } finally {
      this.#stop()
      computing = outer
    }
  }

  /** The same for work that waits. `expire` is called if the time runs out while it does. */
  async across<Result>(work: () => Promise<Result>, expire: () => void): Promise<Result> {
    let timer: NodeJS.Timeout | undefined
    const watch = () => {
      const left = this.#left(performance.now())
      if (left <= 0) expire()
      else timer = setTimeout(watch, Math.min(Math.ceil(left), LONGEST_TIMER_MS))
    }
    awaiting++
    this.#start()
    try {
      watch()
      return await acrossAwaits.run(this, work)
    } finally {
      clearTimeout(timer)
      this.#stop()
      if (--awaiting === 0) stopFollowingSoon()
    }
  }

  check(now: number): void {
    if (this.#startedAt !== undefined && this.#left(now) <= 0) throw new TimedOut(this.seconds)
  }

  charge(holdUp: number): void {
    this.#ownHoldUps += holdUp
  }

  #clock(now: number): number {
    return now - heldUp.total + this.#ownHoldUps
  }

  #left(now: number): number {
    return this.seconds * 1000 - this.#spent - (this.#startedAt === undefined ? 0 : this.#clock(now) - this.#startedAt)
  }

  #start(): void {
    const now = performance.now()
    // What went before is no hold-up of this limit's, to be charged or credited.
    heldUp.until = now
    this.#startedAt = this.#clock(now)
  }

  #stop(): void {
    this.#spent = this.seconds * 1000 - this.#left(performance.now())
    this.#startedAt = undefined
  }
}

export function checkTimeLimit(now: number): void {
  currentLimit()?.check(now)
}

/** Puts the time of a slow computation on the clock of its own task alone. */
export function noteHeldUp(since: number, now: number): void {
  const holdUp = now - Math.max(since, heldUp.until)
  heldUp.total += holdUp
  heldUp.until = now
  currentLimit()?.charge(holdUp)
}
