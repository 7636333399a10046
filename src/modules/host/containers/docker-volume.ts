import { type Change, hostModule } from '../../sdk/host-module.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { COLLECTIONS, daemonParams, dockerChange, inspect, post } from './client.ts'
import { covers, exactTexts, options, shown } from './values.ts'

export const dockerVolume = hostModule({
  name: 'docker_volume',
  collections: COLLECTIONS,
  summary: 'Create or remove a Docker volume.',
  params: {
    volume_name: text().required().aliases('name'),
    state: oneOf('present', 'absent').default('present'),
    driver: text()
      .unsetIfEmpty()
      .describe('`local` for a new volume. An existing one is compared only if this is given.'),
    driver_options: options(),
    labels: exactTexts(),
    recreate: oneOf('never', 'options-changed', 'always').default('never').describe('Recreating loses its data.'),
    ...daemonParams,
  },

  observe: (host, args) => inspect(host, args, 'volume', args.volume_name),

  decide(args, volume) {
    const { volume_name: Name, driver: Driver, driver_options: Options, labels: Labels, recreate } = args
    const removal = dockerChange(args, 'volume', 'rm', '--', Name)
    const wanted = args.state === 'present' ? { Driver, Options, Labels } : undefined
    const had = volume && { Driver: volume.Driver, Options: volume.Options, Labels: volume.Labels }
    const differences = [{ path: Name, before: shown(had), after: shown(wanted) }]
    if (!wanted) return volume ? { changes: [removal], differences } : []
    const isUnwanted = recreate === 'always' || (recreate === 'options-changed' && !covers(had, wanted))
    if (volume && !isUnwanted) return { changes: [], fields: { volume } }
    const creation: Change = async (host) => ({
      volume: await post(host, args, '/volumes/create', { Name, Driver, DriverOpts: Options ?? {}, Labels }),
    })
    return { changes: volume ? [removal, creation] : [creation], fields: { volume: volume ?? null }, differences }
  },
})
