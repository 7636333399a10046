interface Appointment {
  readonly due: number
  readonly act: () => void
}

/** The sandbox's time, in seconds. It runs like the real one, and a test can also push it forward. */
export class Clock {
  #skipped = 0
  #appointments: Appointment[] = []
  /** While an overdue appointment is kept, it is that appointment's time, so that chains of them catch up too. */
  #keeping: number | undefined
  #timer: NodeJS.Timeout | undefined

  now(): number {
    return this.#keeping ?? (performance.timeOrigin + performance.now()) / 1000 + this.#skipped
  }

  /** EC2 reports whole seconds. */
  date(): Date {
    return new Date(Math.floor(this.now()) * 1000)
  }

  /** With no delay, `act` still runs after the current reply and before the next call. */
  after(seconds: number, act: () => void): void {
    const due = this.now() + seconds
    this.#appointments.splice(this.#appointments.findLastIndex((other) => other.due <= due) + 1, 0, { due, act })
    this.#arm()
  }

  advance(seconds: number): void {
    this.#skipped += seconds
    this.catchUp()
  }

  catchUp(): void {
    const now = this.now()
    try {
      for (let next = this.#appointments[0]; next && next.due <= now; next = this.#appointments[0]) {
        this.#appointments.shift()
        this.#keeping = next.due
        next.act()
      }
    } finally {
      this.#keeping = undefined
      this.#arm()
    }
  }

  stop(): void {
    this.#appointments = []
    this.#arm()
  }

  #arm(): void {
    clearTimeout(this.#timer)
    const [next] = this.#appointments
    if (next) this.#timer = setTimeout(() => this.catchUp(), Math.max(0, next.due - this.now()) * 1000).unref()
  }
}
