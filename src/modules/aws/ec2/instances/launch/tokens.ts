// Client tokens. Every run derives the same one for a launch, so EC2 launches once however many ask.
import { randomUUID } from 'node:crypto'
import { isLive } from '../../../../../aws/ec2/instance.ts'
import { shortHash } from '../../../../../core/short-hash.ts'
import type { Choice } from './choices.ts'
import type { Order } from './orders.ts'
import type { Roster } from './roster.ts'

/** A token is bound to its parameters, so each choice has its own. The most wanted one adds nothing. */
export function tokenFor(stack: string, order: Order, choice: Choice, salt: readonly string[], roster: Roster): string {
  const parts = [stack, ...order.identity, ...(choice.insteadOf ? [choice.label] : []), ...salt]
  const stem = `muster-${shortHash(JSON.stringify(parts), 40)}`
  // A live instance with a single slot's token was launched for it, so asking again must give that one back.
  const isUsed = (token: string) => roster.launchedWith(token).some((each) => order.isBatch || !isLive(each))
  let generation = 0
  while (isUsed(`${stem}-${generation}`)) generation += 1
  return `${stem}-${generation}`
}

/**
 * EC2 lists a dead instance for an hour and keeps its token for a day. Each token that turns out to be spent costs a
 * lag, so the next comes from elsewhere: from what the stack owns, which runs at the same time agree on, and else
 * from chance. A run that was killed is still not doubled, since its launch is listed after that lag.
 */
export const nextSalt = (salt: readonly string[], owned: readonly string[]): readonly string[] =>
  salt.length === 0 && owned.length > 0 ? owned : [randomUUID()]
