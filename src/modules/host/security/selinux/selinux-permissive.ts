import { option, sh } from '../../../../connection/script.ts'
import { hostModule } from '../../../sdk/host-module.ts'
import { boolean, text } from '../../../sdk/params.ts'
import { wordsOf } from '../../shared/program-output.ts'
import { survey } from '../../shared/survey.ts'
import { runCommands } from '../commands.ts'
import { ASK_MODE, identifier, listRecords, modeOf, noReload } from './semanage.ts'

const inStore = (store: string) => option('--store', store || undefined)

export const selinuxPermissive = hostModule({
  name: 'selinux_permissive',
  collections: ['community.general'],
  summary: 'Make one SELinux domain permissive, or enforce it again.',
  notes: ['It needs `semanage` on the host.'],
  testedOnDecisionsOnly: true,
  params: {
    domain: identifier().required().aliases('name'),
    permissive: boolean().required(),
    no_reload: boolean().default(false).describe('Do not load the changed policy into the kernel.'),
    store: text().default('').describe('A policy store other than the active one.'),
  },

  async observe(host, { store }) {
    const { mode, domains } = await survey(host, { mode: ASK_MODE, domains: listRecords('permissive', inStore(store)) })
    return { mode: modeOf(mode), domains: domains.text }
  },

  decide({ domain, permissive, no_reload, store }, { mode, domains }) {
    const options = [noReload(!no_reload, mode), inStore(store), permissive ? '--add' : '--delete']
    const asWanted = wordsOf(domains).includes(domain) === permissive
    return runCommands(asWanted ? [] : [sh`semanage permissive ${options} ${domain}`], { domain, permissive, store })
  },
})
