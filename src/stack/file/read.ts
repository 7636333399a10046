import { IMAGE_NAMES } from '../../aws/ec2/image-names.ts'
import { AlreadyReported, MusterError, type Position, type Problem } from '../../core/errors.ts'
import type { Emit } from '../../core/events.ts'
import { asBoolean, type Raw, type RawDict, type Value } from '../../core/value.ts'
import { healthMistake } from '../../modules/host/commands/wait-for-health.ts'
import type { Arguments } from '../../modules/sdk/params.ts'
import { createVault, isVaultFile } from '../../vault/vault.ts'
import { createFiles } from '../../yaml/files.ts'
import { keyPosition, valuePosition } from '../../yaml/positions.ts'
import { parseSyntax } from '../../yaml/syntax.ts'
import { writtenText } from '../../yaml/variables.ts'
import type { BatchSize } from '../roll/batch-size.ts'
import { contradictionsIn } from './contradictions.ts'
import { balancerParams, groupParams, type networkParams, stackFileParams } from './declaration.ts'
import { hiddenGroupWarnings, namesakeOf } from './hidden-groups.ts'
import type { Port } from './ports.ts'
import { readTeamKeys, type TeamKey } from './team-keys.ts'
import { validate } from './validate.ts'
import { type Volume, volumesOf } from './volumes.ts'

/** What `up` was given. `settings` is there if it is a stack file and not a playbook. */
export interface Given {
  readonly file: string
  readonly text: string
  readonly settings: RawDict | undefined
}

export interface Group {
  readonly name: string
  /** Another group's host that would have the same name. */
  readonly namesake: { readonly group: string; readonly ordinal: number } | undefined
  /** With the defaults filled in. Values may still be templates. */
  readonly settings: ReadonlyMap<string, Raw>
  readonly ports: readonly Port[]
  readonly volumes: readonly Volume[]
  readonly isPrivate: boolean
  /** The group of its jump host. */
  readonly via: string | undefined
  /** Its templates are for each host to work out. */
  readonly health: RawDict | undefined
  readonly at: Position | undefined
  /** Where each setting was written, which may be under `defaults`. */
  readonly positions: ReadonlyMap<string, Position | undefined>
}

export interface LoadBalancer {
  readonly group: string
  readonly port: number
  /** Values may still be templates. */
  readonly settings: RawDict
}

export interface StackFile {
  /** Where a top-level key stands, or else `instances`. */
  positionOf(key: string): Position | undefined
  readonly region: Raw | undefined
  readonly sshFrom: readonly string[] | undefined
  readonly teamKeys: readonly TeamKey[] | undefined
  readonly wait: boolean
  readonly batchSize: BatchSize | undefined
  readonly network: Arguments<typeof networkParams> | undefined
  readonly isolates: boolean
  readonly balancer: LoadBalancer | undefined
  readonly groups: readonly Group[]
  /** The file's text with all but its plays blanked, so that each play keeps its line and column. */
  readonly plays: string | undefined
}

export function readGiven(file: string): Given {
  if (isVaultFile(file)) return { file, text: '', settings: undefined }
  const files = createFiles(createVault([]), () => {})
  const text = files.text(file)
  const isList = /^(\s|#.*\n|%.*\n|---(?=\s))*(-\s|\[)/.test(text.slice(0, 65_536))
  const data = isList ? undefined : files.data(file)
  // With `hosts`, it is a play that lacks its dash, which the playbook loader explains.
  return { file, text, settings: data instanceof Map && !data.has('hosts') ? data : undefined }
}

/** Reports every mistake, and then throws if there was any. */
export function readStackFile({ file, text }: Given, settings: RawDict, emit: Emit): StackFile {
  function refuse(problems: readonly Problem[]): void {
    for (const problem of problems) emit({ type: 'problem', problem })
    if (problems.length > 0) throw new AlreadyReported()
  }
  refuse(validate(settings))
  const balancer = (settings.get('load_balancer') ?? undefined) as RawDict | undefined
  const network = settings.get('network') ?? null
  const sshFrom = settings.get('ssh_from') ?? null
  const batch = settings.get('batch') ?? null
  const instances = settings.get('instances') as RawDict
  const stackFile: StackFile = {
    positionOf: (key) => keyPosition(settings, key) ?? keyPosition(settings, 'instances'),
    region: settings.get('region') ?? undefined,
    sshFrom: sshFrom === null ? undefined : stackFileParams.ssh_from.read(sshFrom as Value, 'ssh_from'),
    teamKeys: readTeamKeys(settings, file),
    wait: asBoolean(settings.get('wait')) ?? true,
    batchSize: batch === null ? undefined : stackFileParams.batch.read(batch as Value, 'batch'),
    network: network === null ? undefined : stackFileParams.network.read(network as Value, 'network'),
    isolates: asBoolean(settings.get('isolate')) ?? false,
    balancer: balancer && { ...balancerParams.to.read(balancer.get('to') as Value, 'to'), settings: balancer },
    groups: [...instances.keys()].map((name) => groupOf(String(name), instances, settings)),
    plays: (settings.get('plays') as Raw[] | undefined)?.length ? onlyPlays(text, file) : undefined,
  }
  refuse(contradictionsIn(stackFile))
  for (const problem of hiddenGroupWarnings(stackFile.groups)) emit({ type: 'problem', problem })
  return stackFile
}

function groupOf(name: string, instances: RawDict, file: RawDict): Group {
  const settings = new Map<string, Raw>([
    ['count', 1],
    ['type', 't3.micro'],
    ['image', 'ubuntu-24.04'],
  ])
  const positions = new Map([['key', valuePosition(file, 'key')]])
  for (const layer of [new Map([['key', file.get('key') ?? null]]), file.get('defaults'), instances.get(name)]) {
    // A user belongs to the image that it was given with.
    if (layer instanceof Map && IMAGE_NAMES.has(String(layer.get('image')))) settings.delete('user')
    // Either of these says where the group goes, so one of its own overrides the other as a default.
    if (layer instanceof Map && (layer.get('zones') ?? layer.get('subnet'))) {
      for (const key of ['zones', 'subnet']) settings.delete(key)
    }
    // So does either of these.
    if (layer instanceof Map && (layer.get('role') ?? layer.get('instance_profile'))) {
      for (const key of ['role', 'instance_profile']) settings.delete(key)
    }
    for (const [key, value] of layer instanceof Map ? layer : []) {
      // A default of every group does not make the jump host go through itself.
      if (key === 'via' && value === name && layer === file.get('defaults')) continue
      const under = key === 'health' ? undefined : settings.get(String(key))
      if (value !== null) {
        settings.set(String(key), under instanceof Map && value instanceof Map ? new Map([...under, ...value]) : value)
        positions.set(String(key), valuePosition(layer as RawDict, key) ?? positions.get(String(key)))
      }
    }
  }
  const user = settings.get('user') ?? IMAGE_NAMES.get(String(settings.get('image')))?.user
  if (user === undefined) {
    const names = [...IMAGE_NAMES.keys()].join(', ')
    const hint = `Add "user:" beside the image, as in "user: ubuntu" or "user: ec2-user". Only these bring their own: ${names}.`
    throw new MusterError(`muster cannot tell which user logs in to the image of "${name}"`, {
      at: keyPosition(instances, name),
      hint,
    })
  }
  const health = settings.get('health') as RawDict | undefined
  settings.delete('health')
  const mistake = health && healthMistake((key) => (health.get(key) ?? null) !== null)
  if (mistake) throw new MusterError(`health ${mistake}`, { at: positions.get('health') })
  if (settings.has('zones') && settings.has('subnet')) {
    const hint = 'A subnet is in one zone. Leave one of the two out.'
    throw new MusterError(`"${name}" has both zones and a subnet`, { at: positions.get('zones'), hint })
  }
  return {
    name,
    namesake: namesakeOf(name, [...instances.keys()].map(String)),
    health,
    settings: settings.set('user', user),
    ports: groupParams.ports.read((settings.get('ports') ?? []) as Value, 'ports') ?? [],
    volumes: volumesOf((settings.get('volumes') ?? []) as RawDict[]),
    isPrivate: asBoolean(settings.get('private')) ?? false,
    via: settings.has('via') ? writtenText(settings.get('via') ?? '') : undefined,
    at: keyPosition(instances, name),
    positions,
  }
}

function onlyPlays(written: string, file: string): string {
  const { tree, documents } = parseSyntax(written, file)
  const { text } = tree
  const key = documents.flatMap(({ contents }) => tree.keys(contents)).findLast((key) => tree.source(key) === 'plays')
  const [start, end] = key ? [tree.start(tree.valueFor(key)), tree.end(tree.valueFor(key))] : [0, 0]
  return `${text.slice(0, start).replace(/[^\n]/g, ' ')}${text.slice(start, end)}\n`
}
