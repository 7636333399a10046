import { sh } from '../../../connection/script.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import type { ModuleResult } from '../../sdk/module.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { rowsOf } from '../shared/program-output.ts'
import { needs, survey } from '../shared/survey.ts'
import { aptGet } from './apt/apt-get.ts'
import { CACHE_TIME, updateCache } from './apt/cache.ts'
import { installDeb } from './apt/deb-file.ts'
import { LIST_DEBIAN_PACKAGES, parseDebianPackages, parseRequest, type Request } from './apt/installed.ts'
import { type AptArguments, aptParams } from './apt/params.ts'
import { type Installed, minimumsAvailable, minimumsMet, toRemove, unmet } from './apt/requests.ts'

const UNCHANGED: ModuleResult = { fields: { changed: false } }

function checkCombination({ name, deb, upgrade, state }: AptArguments): void {
  if ([name !== undefined, deb !== undefined, upgrade !== 'no'].filter(Boolean).length > 1) {
    throw new ParameterError(deb ? 'deb' : 'upgrade', 'parameters are mutually exclusive: deb|package|upgrade')
  }
  if (deb !== undefined && state !== 'present') throw new ParameterError('deb', 'deb only supports state=present')
  if (state === 'latest' && name?.includes('*') && name.length > 1) {
    throw new ParameterError('name', '"*" already stands for every package, so it must be alone')
  }
}

/** `undefined` if the task names no work but the cache's. */
async function manage(host: Host, args: AptArguments, requests: readonly Request[], installed: Installed) {
  const { state, upgrade, deb } = args
  if (upgrade === 'dist' || upgrade === 'full') return aptGet(host, args, 'dist-upgrade')
  if (upgrade !== 'no' || (state === 'latest' && requests[0]?.word === '*')) {
    return aptGet(host, args, ['upgrade', '--with-new-pkgs'])
  }
  if (deb !== undefined) return installDeb(host, args, deb)
  const words = (chosen: readonly Request[]) => chosen.map(({ word }) => word)
  if (state === 'fixed') return aptGet(host, args, ['install', '--fix-broken', words(requests)])
  if (requests.length === 0) return args.autoremove ? aptGet(host, args, 'autoremove') : undefined
  if (state === 'build-dep') return aptGet(host, args, ['build-dep', words(requests)])
  if (state === 'absent') {
    const doomed = toRemove(requests, installed, args.purge)
    return doomed.length > 0 ? aptGet(host, args, ['remove', doomed]) : UNCHANGED
  }
  const wanted = state === 'latest' || args.only_upgrade ? requests : unmet(requests, installed)
  return wanted.length > 0 ? aptGet(host, args, ['install', words(wanted)], minimumsAvailable(wanted)) : UNCHANGED
}

/** Returns the time of the package lists, and whether they are new. */
async function refresh(host: Host, args: AptArguments, observed: string, now: number) {
  const { update_cache, cache_valid_time } = args
  const isStale = (time: string) => Math.floor(Number(time)) + cache_valid_time <= now
  // A loop looks at all its items at once, and an earlier one may have fetched the lists since.
  const before = cache_valid_time > 0 && isStale(observed) ? (await host.output(CACHE_TIME)).trim() : observed
  const due = cache_valid_time > 0 ? isStale(before) : update_cache === true
  const after = due && !host.check ? await updateCache(host, args, args.lock_timeout) : before
  return { cache_updated: due && (host.check || after !== before), cache_update_time: Math.floor(Number(after)) }
}

export const apt = hostModule({
  name: 'apt',
  summary: 'Install, upgrade or remove packages on Debian and Ubuntu.',
  notes: [
    'While another process holds the lock, it says so and waits: for 600 seconds by default, where Ansible waits 60.',
  ],
  params: aptParams,

  async observe(host, args) {
    checkCombination(args)
    const requests = args.name?.map(parseRequest) ?? []
    const found = await survey(host, {
      program: needs('apt-get', 'The package module picks the right manager for each host.'),
      packages: requests.length > 0 && sh`${LIST_DEBIAN_PACKAGES} || exit`,
      met: minimumsMet(requests),
      time: CACHE_TIME,
      now: args.cache_valid_time > 0 && sh`date +%s`,
    })
    const installed = { packages: parseDebianPackages(found.packages.text), met: new Set(rowsOf(found.met.text)) }
    return { requests, installed, time: found.time.text.trim(), now: Number(found.now.text) }
  },

  async act(host, args, { requests, installed, time, now }) {
    const emptied = args.clean ? await aptGet(host, args, 'clean') : undefined
    const cache = await refresh(host, args, time, now)
    const managed = await manage(host, args, requests, installed)
    const tidied = args.autoclean ? await aptGet(host, args, 'autoclean') : undefined
    const results = [emptied, tidied, managed].filter((result) => result !== undefined)
    // Work on the cache counts as a change only where it is all that the task does.
    const changed = results.some(({ fields }) => fields.changed) || (!managed && (cache.cache_updated || args.clean))
    const reportsCache = requests.length > 0 ? args.state !== 'absent' : results.length === 0
    const msg = args.upgrade === 'no' ? emptied?.fields.stdout : managed?.fields.stdout
    return {
      fields: { ...results.at(-1)?.fields, changed, msg, ...(reportsCache && cache) },
      differences: results.flatMap(({ differences = [] }) => differences),
    }
  },
})
