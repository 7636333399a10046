import { randomUUID } from 'node:crypto'
import pLimit from 'p-limit'
import { MusterError } from '../../core/errors.ts'
import type { Action, Actions, Input, Output } from './actions.ts'
import type { Client, Request } from './client.ts'
import { AwsError } from './errors.ts'
import type { Limiter } from './limiter.ts'
import { patienceFor, retrying } from './retry.ts'
import type { Service } from './service.ts'

/** Credentials and a region, and the way from there to every service. */
export interface AwsSession {
  readonly region: string
  /** None for AWS itself. */
  readonly endpoint: string | undefined
  readonly signal: AbortSignal
  /** How long a new resource may be missing from a listing. */
  readonly lagMs: number
  /** The ids and names of what this run created. A call that is refused for not knowing one yet is repeated. */
  readonly created: Set<string>
  /** The same for the names of roles and instance profiles, which are new to every region. */
  readonly newInIam: Set<string>
  api<A extends Actions>(service: Service<A>): Api<A>
  /** What `make` gives the first time that it is passed. It lasts for the run, and is given the run's own signal. */
  single<T>(make: (session: AwsSession) => T): T
  /** Resolves once every change that has been sent has had its answer. */
  quiet(): Promise<unknown>
  /** The same, for a task with a signal of its own. */
  until(signal: AbortSignal): AwsSession
}

/** One service, as called in a session. */
export interface Api<A extends Actions> extends AwsSession {
  /** Every call goes through here: limited, and repeated where that is safe. Rejects with `AwsError` or `NoAnswer`. */
  call<N extends keyof A & string>(action: N, input: Input<A[N]>): Promise<Output<A[N]>>
  /** Follows every page, and spreads long filters over several calls. */
  list<N extends keyof A & string, T>(
    action: N,
    input: Input<A[N]>,
    itemsOf: (page: Output<A[N]>) => T[] | undefined,
  ): Promise<T[]>
  /** Shares a look-up among tasks, until something is created or deleted. */
  shared<T>(key: string, load: (api: Api<A>) => Promise<T>): Promise<T>
  /** How long the calls of this action that wait for their turn will take. */
  backlogMs(action: keyof A & string): number
  until(signal: AbortSignal): Api<A>
}

interface Options extends Pick<AwsSession, 'lagMs' | 'signal' | 'newInIam'> {
  readonly limiter: Limiter
  readonly readOnly: boolean
}

/** Below the SDK's own limit, at which calls queue against their time-outs and it prints warnings. */
const MOST_AT_ONCE = 32
const SILENCE_MS = 60_000
/** An endpoint that has never answered is more likely wrong than busy. */
const FIRST_SILENCE_MS = 15_000

export function openSession(client: Client, { limiter, lagMs, newInIam, readOnly, signal: runSignal }: Options) {
  const { region, endpoint } = client
  const created = new Set<string>()
  const lookups = new Map<string, Promise<unknown>>()
  const singles = new Map<unknown, unknown>()
  const sockets = pLimit(MOST_AT_ONCE)
  const underWay = new Set<Promise<unknown>>()
  const haveAnswered = new Set<Service>()

  async function attempt(request: Request, isRead: boolean, signal: AbortSignal) {
    const { service, action } = request
    await limiter.turn(service, region, action, signal)
    const sending = sockets(() => {
      signal.throwIfAborted()
      // A change that is on its way is seen through, so that the run knows what it has made.
      return client.send(
        request,
        isRead ? signal : undefined,
        haveAnswered.has(service) ? SILENCE_MS : FIRST_SILENCE_MS,
      )
    })
    if (!isRead) underWay.add(sending)
    try {
      const output = await sending
      haveAnswered.add(service)
      return output
    } catch (error) {
      if (error instanceof AwsError && !error.code.startsWith('HTTP')) haveAnswered.add(service)
      throw error
    } finally {
      underWay.delete(sending)
      if (/^(Create|Delete|Import)(?!Tags)/.test(action)) lookups.clear()
    }
  }

  async function call(service: Service, action: string, given: object, signal: AbortSignal) {
    const declared = (await service.load()).actions[action] as Action
    const { Command, effect } = declared
    if (readOnly && effect !== 'read') throw new MusterError(`${action} was not sent: this command changes nothing`)
    const request = { service, action, Command, input: effect === 'token' ? withToken(given) : given }
    const isRepeatable = effect !== 'once' || (declared.isRepeatable?.(given) ?? false)
    const patience = (error: unknown) =>
      patienceFor(error, { service, isRepeatable, lagMs, created, newInIam, answered: haveAnswered.has(service) })
    return retrying(() => attempt(request, effect === 'read', signal), patience, signal)
  }

  function apiOf<A extends Actions>(service: Service<A>, signal: AbortSignal): Api<A> {
    const api: Api<A> = {
      ...sessionUntil(signal),
      call: (action, input) => call(service, action, input, signal) as Promise<never>,
      async list(action, input, itemsOf) {
        const items = []
        for (const part of service.split?.(input) ?? [input]) {
          for (let next: object | undefined = {}; next; ) {
            const page = await api.call(action, { ...part, ...next })
            items.push(...(itemsOf(page) ?? []))
            next = service.nextPage(page)
          }
        }
        return items
      },
      shared<T>(key: string, load: (api: Api<A>) => Promise<T>) {
        const known = lookups.get(key) as Promise<T> | undefined
        if (known) return known
        const loading = load(apiOf(service, runSignal))
        lookups.set(key, loading)
        loading.catch(() => lookups.delete(key))
        return loading
      },
      backlogMs: (action) => limiter.backlogMs(service, region, action),
      until: (other) => apiOf(service, other),
    }
    return api
  }

  function sessionUntil(signal: AbortSignal): AwsSession {
    const apis = new Map<unknown, unknown>()
    return {
      ...{ region, endpoint, signal, lagMs, created, newInIam },
      api<A extends Actions>(service: Service<A>) {
        if (!apis.has(service)) apis.set(service, apiOf(service, signal))
        return apis.get(service) as Api<A>
      },
      single<T>(make: (session: AwsSession) => T) {
        if (!singles.has(make)) singles.set(make, make(sessionUntil(runSignal)))
        return singles.get(make) as T
      },
      quiet: () => Promise.allSettled(underWay),
      until: sessionUntil,
    }
  }

  return sessionUntil(runSignal)
}

const withToken = (input: object) => ({
  ...input,
  ClientToken: (input as { ClientToken?: string }).ClientToken ?? randomUUID(),
})
