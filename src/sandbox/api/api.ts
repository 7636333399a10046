import type { Action } from '../ec2/faults.ts'
import { ec2 } from '../ec2/service.ts'
import type { World } from '../ec2/world.ts'
import { elb } from '../elb/service.ts'
import { iam } from '../iam/service.ts'
import { route53 } from '../route53/service.ts'
import { secretsManager, ssm } from '../secrets/services.ts'
import { type Account, Accounts } from './accounts.ts'
import { ApiError } from './api-error.ts'
import { jsonService } from './json-service.ts'
import type { Received, Reply, Service } from './service.ts'
import { Throttle } from './throttle.ts'
import { element, queryReply } from './xml.ts'

export interface Answer extends Reply {
  /** The call was carried out, and its caller is never to hear of it. */
  readonly lost?: boolean
}

/** The sandbox knows no price, and makes none up. */
const pricing = jsonService('pricing', { GetProducts: () => ({ PriceList: [] }) })

const SERVICES = [ec2, iam, route53, elb, ssm, secretsManager, pricing]

/** Whether any of the sandbox's services has this call. */
export const answers = (action: string) => SERVICES.some((service) => service.knows(action))

/** Who signed a request, and for what. The signature itself is not checked. */
function signerOf(authorization = '') {
  const [, accessKey, region, service] = /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]*)/.exec(authorization) ?? []
  return { accessKey, region, service }
}

/** The services share an endpoint, so the signature says which is meant. EC2 answers for all that are not here. */
export function serviceOf(authorization: string | undefined): Service {
  const { service } = signerOf(authorization)
  return SERVICES.find(({ name }) => name === service) ?? ec2
}

/** The one call of STS that the sandbox answers. */
function callerIdentity({ id }: Account): string {
  const identity =
    element('Arn', `arn:aws:iam::${id}:user/sandbox`) + element('UserId', `AIDASANDBOX${id}`) + element('Account', id)
  return queryReply('GetCallerIdentity', 'https://sts.amazonaws.com/doc/2011-06-15/', identity)
}

/** AWS without the HTTP: one signed request in, one answer out, with nothing in between. */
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

  answer(service: Service, received: Received, authorization: string | undefined): Answer {
    this.#world.clock.catchUp()
    this.#world.callNumber++
    try {
      const { accessKey, region } = signerOf(authorization)
      if (!accessKey || !region) throw new ApiError('AuthFailure', 'The request is not signed', 401)
      const account = this.accounts.of(accessKey)
      if (received.action === 'GetCallerIdentity') return { status: 200, body: callerIdentity(account) }
      if (!service.knows(received.action)) {
        throw new ApiError('InvalidAction', `The sandbox does not know the action '${received.action}'`)
      }
      const action = received.action as Action
      this.#admit(service, action, service.global ? account.id : `${account.id} ${region}`)
      if (received.unreadable) throw received.unreadable
      return { ...service.carryOut(received, account, region), lost: this.#spend('drop', action) }
    } catch (error) {
      const refusal =
        error instanceof ApiError ? error : new ApiError(service.codes.serverError, `The sandbox failed: ${error}`, 500)
      return { status: refusal.status, body: service.encodeError(refusal) }
    }
  }

  /** The faults that stop a call before it is carried out. */
  #admit(service: Service, action: Action, scope: string): void {
    const { throttle, dnsThrottle, denied, expired } = this.#world.faults
    if (expired) throw new ApiError(service === ec2 ? 'RequestExpired' : 'ExpiredToken', 'Request has expired.')
    const buckets = [
      [service.name, service === route53 ? dnsThrottle : undefined],
      [action, throttle?.[action]],
    ] as const
    if (buckets.some(([name, rate]) => rate && !this.#throttle.admits(`${scope} ${name}`, rate))) {
      this.throttled++
      throw service.throttled()
    }
    if (denied?.includes(action)) {
      throw new ApiError(service.codes.denied, `You are not authorized to perform: ${service.name}:${action}`, 403)
    }
    if (this.#spend('serverErrors', action)) {
      throw new ApiError(service.codes.serverError, 'An internal error has occurred.', 500)
    }
  }

  /** Uses up one turn of a counted fault, if any is left. */
  #spend(fault: 'drop' | 'serverErrors', action: Action): boolean {
    const { faults } = this.#world
    const left = faults[fault]?.[action] ?? 0
    if (left > 0) this.#world.faults = { ...faults, [fault]: { ...faults[fault], [action]: left - 1 } }
    return left > 0
  }
}
