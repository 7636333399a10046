import { randomUUID } from 'node:crypto'
import type { Filter } from '@aws-sdk/client-ec2'
import pLimit from 'p-limit'
import { MusterError } from '../core/errors.ts'
import { unlessEmpty } from '../core/lists.ts'
import { type Action, type Input, isRead, type Output, takesToken } from './actions.ts'
import { splitFilters } from './ec2/filters.ts'
import { createPoller, type Poller } from './ec2/poller.ts'
import type { Client } from './runtime/client.ts'
import { Ec2Error } from './runtime/errors.ts'
import type { Limiter } from './runtime/limiter.ts'
import { patienceFor, retrying } from './runtime/retry.ts'

/** One region of one account. */
export interface Ec2 {
  readonly region: string
  /** None for AWS itself. */
  readonly endpoint: string | undefined
  readonly signal: AbortSignal
  /** How long a new resource may be missing from a listing. */
  readonly lagMs: number
  readonly poller: Poller
  /** The ids and names of what this run created. A call that EC2 refuses for not knowing one yet is repeated. */
  readonly created: Set<string>
  /** Every call goes through here: limited, and repeated where that is safe. Rejects with `Ec2Error` or `NoAnswer`. */
  call<A extends Action>(action: A, input: Input<A>): Promise<Output<A>>
  /** Follows every page, and spreads long filters over several calls. */
  list<A extends Action, T>(action: A, input: Input<A>, itemsOf: (page: Output<A>) => T[] | undefined): Promise<T[]>
  /** Shares a look-up among tasks, until something is created or deleted. */
  shared<T>(key: string, load: (ec2: Ec2) => Promise<T>): Promise<T>
  /** Resolves once every change that has been sent has had its answer. */
  quiet(): Promise<unknown>
  /** The same, for a task with a signal of its own. */
  until(signal: AbortSignal): Ec2
}

interface Options {
  readonly limiter: Limiter
  readonly lagMs: number
  readonly signal: AbortSignal
  readonly readOnly: boolean
}

/** Below the SDK's own limit, at which calls queue against their time-outs and it prints warnings. */
const MOST_AT_ONCE = 32
const SILENCE_MS = 60_000
/** An endpoint that has never answered is more likely wrong than busy. */
const FIRST_SILENCE_MS = 15_000

export function createEc2(client: Client, { limiter, lagMs, readOnly, signal: runSignal }: Options): Ec2 {
  const { region, endpoint } = client
  const created = new Set<string>()
  const lookups = new Map<string, Promise<unknown>>()
  const isAboutNewResource = (message: string) =>
    [...message.matchAll(/[a-z]+-[\da-f]{8,}|(?<=')[^']+(?=')/g)].some(([name]) => created.has(name))
  const sockets = pLimit(MOST_AT_ONCE)
  const underWay = new Set<Promise<unknown>>()
  const quiet = () => Promise.allSettled(underWay)
  let answered = false

  async function attempt(action: Action, input: object, signal: AbortSignal) {
    await limiter.turn(region, action, signal)
    const sending = sockets(() => {
      signal.throwIfAborted()
      // A change that is on its way is seen through, so that the run knows what it has made.
      return client.send(action, input, isRead(action) ? signal : undefined, answered ? SILENCE_MS : FIRST_SILENCE_MS)
    })
    underWay.add(sending)
    try {
      const output = await sending
      answered = true
      return output
    } catch (error) {
      answered ||= error instanceof Ec2Error && !error.code.startsWith('HTTP')
      throw error
    } finally {
      underWay.delete(sending)
      if (/^(Create|Delete|Import)(?!Tags)/.test(action)) lookups.clear()
    }
  }

  function until(signal: AbortSignal): Ec2 {
    async function call<A extends Action>(action: A, given: Input<A>): Promise<Output<A>> {
      if (readOnly && !isRead(action)) throw new MusterError(`${action} was not sent: this command changes nothing`)
      const input: object = takesToken(action) ? withToken(given) : given
      const patience = (error: unknown) => patienceFor(error, { action, lagMs, answered, isAboutNewResource })
      return (await retrying(() => attempt(action, input, signal), patience, signal)) as Output<A>
    }

    async function list<A extends Action, T>(
      action: A,
      input: Input<A>,
      itemsOf: (page: Output<A>) => T[] | undefined,
    ) {
      const items: T[] = []
      for (const Filters of splitFilters((input as { Filters?: Filter[] }).Filters ?? [])) {
        let NextToken: string | undefined
        do {
          const page = await call(action, { ...input, Filters: unlessEmpty(Filters), NextToken })
          items.push(...(itemsOf(page) ?? []))
          NextToken = (page as { NextToken?: string }).NextToken
        } while (NextToken)
      }
      return items
    }

    return { region, endpoint, signal, lagMs, poller, created, call, list, shared, quiet, until }
  }

  function shared<T>(key: string, load: (ec2: Ec2) => Promise<T>): Promise<T> {
    const known = lookups.get(key) as Promise<T> | undefined
    if (known) return known
    const loading = load(forTheRun)
    lookups.set(key, loading)
    loading.catch(() => lookups.delete(key))
    return loading
  }

  const poller = createPoller(until, lagMs, () => limiter.backlogMs(region, 'RunInstances'))
  const forTheRun = until(runSignal)
  return forTheRun
}

const withToken = (input: object) => ({
  ...input,
  ClientToken: (input as { ClientToken?: string }).ClientToken ?? randomUUID(),
})
