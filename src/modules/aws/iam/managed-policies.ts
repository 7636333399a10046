import type { AttachedPolicy } from '@aws-sdk/client-iam'
import type { Iam } from '../../../aws/iam/service.ts'
import { MusterError } from '../../../core/errors.ts'
import { didYouMean } from '../../../core/nearest.ts'

/** For a mixture of names and ARNs. Listing every policy is slow, so those that are attached are tried first. */
export async function resolvePolicies(iam: Iam, given: readonly string[], attached: readonly AttachedPolicy[]) {
  async function resolve(word: string): Promise<AttachedPolicy> {
    if (word.startsWith('arn:')) return { PolicyName: word.split('/').at(-1), PolicyArn: word }
    const known = attached.find(({ PolicyName }) => PolicyName === word)
    if (known) return known
    const all = await iam.shared('policies', (iam) =>
      iam.list('ListPolicies', { MaxItems: 1000 }, (page) => page.Policies),
    )
    const [match, other] = all.filter(({ PolicyName }) => PolicyName === word)
    if (match && !other) return { PolicyName: word, PolicyArn: match.Arn }
    if (other) {
      throw new MusterError(`two policies are named "${word}"`, { hint: `Give ${match?.Arn} or ${other.Arn}.` })
    }
    const hint = didYouMean(
      word,
      all.flatMap(({ PolicyName }) => PolicyName ?? []),
    )
    throw new MusterError(`there is no managed policy named "${word}"`, { hint })
  }
  const policies = await Promise.all(given.map(resolve))
  return [...new Map(policies.map((policy) => [policy.PolicyArn, policy])).values()]
}
