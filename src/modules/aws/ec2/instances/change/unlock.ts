import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, liftProtection, type Protection, protectionsOf } from '../../../../../aws/ec2/instance.ts'
import { MusterError } from '../../../../../core/errors.ts'
import type { Aws } from '../../../aws-module.ts'

/**
 * Throws if EC2's own protection stands in the way and there is no `--force`, since EC2 would refuse only after others
 * had gone. Gives the way to lift it from one of them.
 */
export async function prepareUnlocking({ ec2, stack }: Aws, targets: readonly Instance[], deed: 'replace' | 'resize') {
  const locks = new Map<Instance, Protection[]>()
  for (const target of targets) {
    const found = (await protectionsOf(ec2, target)).filter((each) => deed === 'replace' || each === 'stop')
    locks.set(target, found)
    if (found.length === 0 || stack?.roll.flags.force) continue
    throw new MusterError(`cannot ${deed} ${instanceName(target)}: it has ${found.join(' and ')} protection`, {
      hint: `Nothing was ${deed === 'replace' ? 'terminated' : 'stopped'}. Add --force, which lifts it.`,
    })
  }
  return async (target: Instance) => {
    for (const protection of locks.get(target) ?? []) await liftProtection(ec2, target, protection)
  }
}
