import { MusterError } from '../../../core/errors.ts'
import type { Difference } from '../../../core/events.ts'
import type { Fields } from '../../../core/value.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChanges, type Change, hostModule } from '../../sdk/host-module.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { COLLECTIONS, dockerChange, inspect, posting } from './client.ts'
import { comesOutAlike, differenceOf, differingSettings, hasOtherImage, rulesOf } from './container/compare.ts'
import { type Container, type Found, type Image, observeContainer } from './container/inspection.ts'
import {
  create,
  createDraft,
  current,
  discard,
  remove,
  replace,
  runToEnd,
  stopping,
  untilHealthy,
} from './container/lifecycle.ts'
import { networkChanges } from './container/networks.ts'
import { containerParams, type Wanted } from './container/params.ts'
import { nested, type Setting, settingsOf } from './container/settings.ts'
import { obtainImage, refuseUnlistedLabels } from './container/wanted-image.ts'
import { withTag } from './image-name.ts'

export const dockerContainer = hostModule({
  name: 'docker_container',
  collections: COLLECTIONS,
  summary: 'Create, update, start, stop or remove a container.',
  notes: [
    'A container is recreated only when its image differs, or something that the task gives. Memory and CPU limits (not `cpus`), the restart policy and further networks change in place.',
    'The new container is created before the old one stops, so a setting that Docker refuses leaves the old one running. If Docker drops or respells a setting, so that the new one would be the same, the old one stays; check mode cannot see that.',
    'A `name` of fewer than 12 characters is never taken for the start of an id. `--diff` shows the names in `env`, and not their values.',
  ],
  params: containerParams,
  observe: observeContainer,

  async act(host, wanted, found) {
    if (wanted.state === 'absent') {
      if (!found.container) return { fields: { changed: false } }
      if (!host.check) await remove(host, wanted, found.container)
      return { fields: { changed: true }, differences: [existence(wanted, 'present', 'absent')] }
    }
    const { container, isNew, changed, live, differences } = await ensureContainer(host, wanted, found)
    if (!container || (isNew && host.check)) return { fields: { changed: true, container }, differences }

    const rules = isNew && rulesOf(wanted)('networks') === 'ignore' ? () => undefined : rulesOf(wanted)
    const adjustments = [
      ...updating(wanted, container, live, found),
      ...networkChanges(wanted, container, found, rules),
    ]
    const steps = stateChanges(wanted, container)
    const runsOnce = !wanted.detach && isToRun(wanted) && !container.State.Running
    const isAltered = isNew || runsOnce || adjustments.length + steps.length > 0
    if (host.check || !isAltered) {
      const waits = wanted.state === 'healthy' && !host.check
      const described = waits ? await untilHealthy(host, wanted, container.Id) : container
      return { fields: { changed: changed || isAltered, container: described }, differences }
    }
    await applyChanges(host, runsOnce ? adjustments : [...adjustments, ...steps])
    const outcome = runsOnce ? await runToEnd(host, wanted, container) : await describe(host, wanted, container)
    return { fields: { changed: true, ...outcome }, differences }
  },
})

const isToRun = ({ state }: Wanted) => state === 'started' || state === 'healthy'

const existence = ({ name }: Wanted, before: string, after: string): Difference => ({
  path: name,
  before: `${before}\n`,
  after: `${after}\n`,
})

interface Ensured {
  /** In check mode, the old one or none. */
  readonly container: Container | undefined
  readonly isNew: boolean
  readonly changed: boolean
  /** The differences that can be mended in place. */
  readonly live: readonly Setting[]
  readonly differences: readonly Difference[]
}

/** Keeps the container if it will do, and otherwise makes one. All that can be known to fail comes before the old one stops. */
async function ensureContainer(host: Host, wanted: Wanted, found: Found): Promise<Ensured> {
  const [settings, rules, old] = [settingsOf(wanted, found), rulesOf(wanted), found.container]
  const missing = wanted.networks?.find(({ name }) => !found.networks.has(name))
  if (missing && !host.check) {
    throw new MusterError(`cannot find the network ${missing.name}`, { hint: 'Create it with docker_network first.' })
  }
  const { image, isNew: isPulled } = await obtainImage(host, wanted, found.image)
  if (rules('labels') === 'strict') refuseUnlistedLabels(wanted, image)
  const made = { isNew: true, changed: true, live: [] }
  if (!old) {
    if (!wanted.image) throw new ParameterError('image', `there is no container ${wanted.name}, so image is needed`)
    const container = host.check ? undefined : await create(host, wanted, wanted.name, withTag(wanted.image), settings)
    return { ...made, container, differences: [existence(wanted, 'absent', 'present')] }
  }

  const isCurrent = !image || (wanted.image_comparison === 'current-image' && image.Id !== old.Image)
  const basis = isCurrent ? await inspect<Image>(host, wanted, 'image', old.Image) : image
  const differing = differingSettings(settings, old, basis, rules)
  const [live, fixed] = [differing.filter(({ isLive }) => isLive), differing.filter(({ isLive }) => !isLive)]
  const shown = (these: Setting[]) => these.map((setting) => differenceOf(setting, old))
  const kept = { container: old, isNew: false, changed: isPulled, live, differences: shown(live) }
  const isOutdated = hasOtherImage(wanted, old, image, rules)
  if (!wanted.recreate && !isOutdated && fixed.length === 0) return kept

  const source = wanted.image ? withTag(wanted.image) : old.Image
  const ofImage = isOutdated ? [{ path: 'image', before: `${old.Image}\n`, after: `${image?.Id ?? source}\n` }] : []
  const differences = [...ofImage, ...shown(differing)]
  if (host.check) return { ...made, container: old, differences }
  const draft = await createDraft(host, wanted, old, source, settings)
  if (!wanted.recreate && !isOutdated && comesOutAlike(fixed, old, draft)) {
    await discard(host, wanted, draft)
    return kept
  }
  await replace(host, wanted, old, draft)
  return { ...made, container: draft, differences }
}

/** All the limits go together, since Docker judges one by another. */
function updating(wanted: Wanted, { Id }: Container, differing: readonly Setting[], found: Found): Change[] {
  if (differing.length === 0) return []
  const { HostConfig } = nested(settingsOf(wanted, found).filter(({ isLive }) => isLive))
  return [posting(wanted, `/containers/${Id}/update`, HostConfig)]
}

function stateChanges(wanted: Wanted, container: Container): Change[] {
  if (!isToRun(wanted)) return wanted.state === 'stopped' ? stopping(wanted, container) : []
  const { Id, State } = container
  const restarts = State.Running && wanted.restart
  const timeout = wanted.stop_timeout !== undefined && ['-t', wanted.stop_timeout]
  const paused = wanted.paused ?? (wanted.container_default_behavior === 'compatibility' ? false : undefined)
  const isPaused = State.Paused && !restarts
  return [
    !State.Running && dockerChange(wanted, 'start', Id),
    restarts && dockerChange(wanted, 'restart', timeout, Id),
    paused !== undefined && paused !== isPaused && dockerChange(wanted, paused ? 'pause' : 'unpause', Id),
  ].filter((change) => change !== false)
}

async function describe(host: Host, wanted: Wanted, container: Container): Promise<Fields> {
  if (wanted.state === 'healthy') return { container: await untilHealthy(host, wanted, container.Id) }
  if (!container.HostConfig.AutoRemove) return { container: await current(host, wanted, container.Id) }
  return { container: await inspect(host, wanted, 'container', container.Id) }
}
