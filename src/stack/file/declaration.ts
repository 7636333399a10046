import { IMAGE_NAMES } from '../../aws/ec2/image-names.ts'
import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { canonicalBlock } from '../../modules/aws/ec2/cidr.ts'
import { howMany } from '../../modules/aws/ec2/instances/counts.ts'
import { alternatives, spotChoice } from '../../modules/aws/ec2/instances/leeway-params.ts'
import { tags } from '../../modules/aws/shared-params.ts'
import { healthParams } from '../../modules/host/commands/wait-for-health.ts'
import { anything, boolean, dictionary, integer, listOf, Param, path, record, text } from '../../modules/sdk/params.ts'
import { chosenName } from '../name.ts'
import { readBatchSize } from '../roll/batch-size.ts'

const size = () =>
  integer()
    .strict()
    .map((value, name) => {
      if (value < 1) throw new MusterError(`${name} must be 1 or more, not ${value}`)
      return value
    })

function checkImage(image: string): string {
  if (IMAGE_NAMES.has(image) || /^ami-[\da-f]+$/.test(image)) return image
  const hint =
    didYouMean(image, IMAGE_NAMES.keys()) ?? `Give an AMI id, or one of ${[...IMAGE_NAMES.keys()].join(', ')}.`
  throw new MusterError(`"${image}" is not an image that muster knows`, { hint })
}

function readPort(written: string): { proto: string; ports: string[] } {
  const [, first, last = first, proto = 'tcp'] = /^(\d+)(?:-(\d+))?(?:\/(tcp|udp))?$/.exec(written.trim()) ?? []
  const [from, to] = [Number(first), Number(last)]
  if (!(from <= to && to <= 65535)) {
    throw new MusterError(`"${written}" is not a port`, { hint: 'Write one such as 80, 8000-8080 or 53/udp.' })
  }
  if (proto === 'tcp' && from <= 22 && to >= 22) {
    throw new MusterError('ports are open to the whole internet, so they may not include 22', {
      hint: 'Say who may reach SSH with ssh_from.',
    })
  }
  return { proto, ports: [from === to ? `${from}` : `${from}-${to}`] }
}

/** A bare address stands for itself alone. */
export function readRange(written: string): string {
  const range = written.includes('/') ? written.trim() : `${written.trim()}/${written.includes(':') ? 128 : 32}`
  if (canonicalBlock(range)) return range
  throw new MusterError(`"${written}" is not an address or a range`, {
    hint: 'Write one such as 203.0.113.7 or 203.0.113.0/24.',
  })
}

const someOf = (names: ReturnType<typeof alternatives>) =>
  names.map((given, name) => {
    if (given.length === 0) throw new MusterError(`${name} is empty`)
    return given
  })

const key = path().describe('Your own private key file. Without it, a key is generated and kept on this machine.')

export const groupParams = {
  count: howMany().describe('How many instances. 1 by default.'),
  min_count: howMany().describe('So many are enough, if EC2 has no more. All of them by default.'),
  type: someOf(alternatives()).describe('The instance type, or several in order of preference. t3.micro by default.'),
  image: text()
    .map(checkImage)
    .describe(`An AMI id, or one of ${[...IMAGE_NAMES.keys()].join(', ')}. ubuntu-24.04 by default.`),
  user: text().describe('The login user. An image name brings its own; an AMI id needs one.'),
  disk: size().describe("The size of the root disk in GiB. The image's own by default."),
  ports: listOf(text().map(readPort)).describe('Open to the internet, as in [80, 8000-8080, 53/udp].'),
  subnet: text().describe("A subnet's id. By default, the first of the default VPC's that has room."),
  public_ip: boolean().describe(
    "Whether hosts get a public address. By default, as their subnet says: the default VPC's do.",
  ),
  zones: someOf(alternatives()).describe('The zones of the default VPC to try, in order. All of them by default.'),
  spot: spotChoice().describe('Launch as spot instances. "prefer" falls back to on demand.'),
  health: record(healthParams).describe('What each host must pass after the plays: {port}, {port, path} or {command}.'),
  protect: boolean().describe('Never replaced, pruned or taken down without --force.'),
  user_data: text().describe('Given to cloud-init at the first boot.'),
  instance_profile: text().describe('The name or ARN of an IAM instance profile.'),
  key,
  tags: tags().describe('For the instances and their disks.'),
  vars: dictionary().describe('Host variables.'),
}

const group = record(groupParams)

export const stackFileParams = {
  stack: text()
    .map((name) => chosenName(name).name)
    .describe("The stack's name. FOLDER-FILESTEM by default."),
  region: text().describe('The AWS region. From the environment or the AWS profile by default.'),
  ssh_from: listOf(text().map(readRange)).describe(
    "Who may reach SSH. By default, the caller's address is added on each run.",
  ),
  key,
  wait: boolean().describe('Wait until every host answers SSH before the plays. True by default.'),
  batch: text()
    .map(readBatchSize)
    .describe('How many hosts a roll changes at a time, such as 1 or 25%. All of them by default.'),
  defaults: group.describe('Settings for every group.'),
  instances: new Param({ type: 'dictionary', item: group }, dictionary().read)
    .required()
    .describe('Each key is a group, whose hosts are KEY-1, KEY-2 and so on.'),
  plays: listOf(anything()).describe('Ordinary plays, run once the hosts answer.'),
}

/** These shape the expansion itself, so they can't wait for variables. */
export const LITERAL_ONLY: ReadonlySet<string> = new Set([
  'stack',
  'ssh_from',
  'wait',
  'batch',
  'defaults',
  'instances',
  'ports',
])
