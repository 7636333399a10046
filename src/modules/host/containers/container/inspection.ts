import { hostPath, sh } from '../../../../connection/script.ts'
import type { Fields } from '../../../../core/value.ts'
import type { Host } from '../../../sdk/host.ts'
import { survey } from '../../shared/survey.ts'
import { type Inspected, inspected, inspection, needsClient } from '../client.ts'
import { withTag } from '../image-name.ts'
import type { Texts } from '../values.ts'
import type { Wanted } from './params.ts'
import type { HostFacts } from './settings.ts'

export interface Image extends Inspected {
  readonly Os: string
  readonly Architecture: string
  readonly Config: Fields & { readonly Labels?: Texts | null }
}

export interface Container extends Inspected {
  readonly Name: string
  readonly Image: string
  readonly Config: Fields & { readonly Image: string }
  readonly HostConfig: Fields & { readonly AutoRemove: boolean }
  readonly State: Fields & {
    readonly Status: string
    readonly Running: boolean
    readonly Paused: boolean
    readonly Health?: Fields & { readonly Status: string }
  }
  readonly NetworkSettings: Fields & { readonly Networks: Readonly<Record<string, Fields>> | null }
}

export interface Network extends Inspected {
  readonly Name: string
  readonly Options: Texts | null
  readonly Containers: Readonly<Record<string, Fields & { readonly Name: string }>> | null
}

export interface Found extends HostFacts {
  readonly container: Container | undefined
  readonly image: Image | undefined
  /** Those of the task that exist, by the names that it gives. */
  readonly networks: ReadonlyMap<string, Network>
}

export async function observeContainer(host: Host, wanted: Wanted): Promise<Found> {
  const isWanted = wanted.state !== 'absent'
  const image = isWanted && wanted.image ? withTag(wanted.image) : ''
  const names = (isWanted && wanted.networks?.map(({ name }) => name)) || []
  const envFile = isWanted && wanted.env_file
  const found = await survey(host, {
    client: needsClient(wanted),
    container: inspection(wanted, 'container', wanted.name),
    image: image !== '' && inspection(wanted, 'image', image),
    home: sh`printf %s "$HOME"`,
    workingFolder: sh`printf %s "$PWD"`,
    envFile: !!envFile && sh`cat ${hostPath(envFile)} || exit`,
    ...Object.fromEntries(names.map((name) => [`network ${name}`, inspection(wanted, 'network', name)])),
  })
  const networks = new Map(
    names.flatMap((name) => {
      const network = inspected<Network>(found[`network ${name}` as 'image'], name)
      return network ? [[name, network] as const] : []
    }),
  )
  const addresses = [...networks.values()].map(
    ({ Options }) => Options?.['com.docker.network.bridge.host_binding_ipv4'],
  )
  return {
    container: inspected(found.container, wanted.name),
    image: inspected(found.image, image),
    networks,
    home: found.home.text,
    workingFolder: found.workingFolder.text,
    envFile: envFile ? found.envFile.text : undefined,
    bindAddress: addresses.find(Boolean),
  }
}
