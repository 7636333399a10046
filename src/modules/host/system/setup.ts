import { wildcard } from '../../../python/fnmatch.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, integer, listOf, path, text } from '../../sdk/params.ts'
import { chooseCollectors, gatherFacts } from './facts/gather.ts'

export const setup = hostModule({
  name: 'setup',
  aliases: ['gather_facts'],
  summary: 'Gather facts about a host.',
  effect: 'gathers-facts',
  leadsLooks: true,
  notes: [
    'Not gathered: facter, ohai, LVM, iSCSI, Fibre Channel, capabilities, `is_chroot` and the features of network devices.',
    '`ansible_python` and `ansible_python_version` describe the `python3` on the path, and are missing where there is none.',
    'DNS gets two seconds to give `ansible_fqdn`, and is not asked if /etc/hosts has the name.',
  ],
  params: {
    gather_subset: listOf(text()).default(['all']).describe('Such as `min`, `network` or `!hardware`.'),
    filter: listOf(text()).default([]).describe('Keep only facts whose names match one of these wildcards.'),
    fact_path: path().default('/etc/ansible/facts.d').describe('The folder of `*.fact` files for `ansible_local`.'),
    gather_timeout: integer().default(10).describe('Seconds to wait for the sizes of mounted file systems.'),
    parallel: boolean().describe('Makes no difference: all facts come in one round trip.'),
  },

  async act(host, { gather_subset, filter, fact_path, gather_timeout }) {
    const collectors = chooseCollectors(gather_subset.map((subset) => subset.trim()))
    const facts = await gatherFacts(host, collectors, { factPath: fact_path, timeoutSeconds: gather_timeout })
    const all = Object.entries(facts).map(([name, value]) => [`ansible_${name}`, value] as const)
    const patterns = filter.flatMap((pattern) => [wildcard(pattern), wildcard(`ansible_${pattern}`)])
    const kept = [...all, ['gather_subset', gather_subset] as const, ['module_setup', true] as const].filter(
      ([name]) => patterns.length === 0 || patterns.some((pattern) => pattern.test(name)),
    )
    return { fields: { changed: false, ansible_facts: Object.fromEntries(kept) } }
  },
})
