import { Accounts, accountIdOf, callerOf } from './accounts.ts'
import type { Request } from './actions/handlers.ts'
import { HANDLERS } from './actions/index.ts'
import { planLaunch } from './actions/launch-plan.ts'
import { ApiError } from './errors.ts'
import type { Region } from './region.ts'
import { Throttle } from './throttle.ts'
import { encodeCallerIdentity, encodeError, encodeReply } from './wire/reply.ts'
import { decodeRequest } from './wire/request.ts'
import { type Action, isAction, shapesOf } from './wire/shape.ts'
import type { World } from './world.ts'

export interface Answer {
  readonly status: number
  readonly xml: string
  /** The call was carried out, and its caller is never to hear of it. */
  readonly lost?: boolean
}

/** EC2 without the HTTP: one signed request in, one answer out, with nothing in between. */
export class Api {
  readonly accounts: Accounts
  throttled = 0
  readonly #world: World
  readonly #throttle: Throttle

  constructor(world: World) {
    this.#world = world
    this.accounts = new Accounts(world)
    this.#throttle = new Throttle(world.clock)
  }

  answer(form: URLSearchParams, authorization: string | undefined): Answer {
    this.#world.clock.catchUp()
    this.#world.callNumber++
    try {
      const caller = callerOf(authorization)
      const action = form.get('Action') ?? ''
      if (action === 'GetCallerIdentity') {
        return { status: 200, xml: encodeCallerIdentity(accountIdOf(caller.accessKey)) }
      }
      if (!isAction(action)) throw new ApiError('InvalidAction', `The sandbox does not know the action '${action}'`)
      const xml = this.#carryOut(action, form, this.accounts.regionOf(caller))
      return { status: 200, xml, lost: this.#drops(action) }
    } catch (error) {
      const refusal =
        error instanceof ApiError ? error : new ApiError('InternalError', `The sandbox failed: ${error}`, 500)
      return { status: refusal.status, xml: encodeError(refusal) }
    }
  }

  #carryOut(action: Action, form: URLSearchParams, region: Region): string {
    const { throttle, denied } = this.#world.faults
    const rate = throttle?.[action]
    if (rate && !this.#throttle.admits(`${region.accountId} ${region.name} ${action}`, rate)) {
      this.throttled++
      throw new ApiError('RequestLimitExceeded', 'Request limit exceeded.', 503)
    }
    if (denied?.includes(action)) {
      throw new ApiError('UnauthorizedOperation', `You are not authorized to perform: ec2:${action}`, 403)
    }
    const shapes = shapesOf(action)
    const request = decodeRequest(form, shapes.request)
    if (form.get('DryRun') === 'true') {
      // As in EC2, a dry run finds a launch's wrong parameters, but not a lack of capacity.
      if (action === 'RunInstances') planLaunch(region, request as Request<'RunInstances'>, 1)
      throw new ApiError('DryRunOperation', 'The request is allowed, but DryRun is set.', 412)
    }
    // The request was decoded by the same SDK model that gives each handler its type.
    const handle = HANDLERS[action] as (region: Region, request: unknown) => unknown
    return encodeReply(action, handle(region, request), shapes.reply)
  }

  #drops(action: Action): boolean {
    const { faults } = this.#world
    const left = faults.drop?.[action] ?? 0
    if (left > 0) this.#world.faults = { ...faults, drop: { ...faults.drop, [action]: left - 1 } }
    return left > 0
  }
}
