import { canNameOwnImage, IMAGE_NAMES } from '../../aws/ec2/image-names.ts'
import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { canonicalBlock } from '../../modules/aws/ec2/cidr.ts'
import { howMany } from '../../modules/aws/ec2/instances/counts.ts'
import { alternatives, spotChoice } from '../../modules/aws/ec2/instances/leeway-params.ts'
import { tags } from '../../modules/aws/shared-params.ts'
import { healthParams } from '../../modules/host/commands/wait-for-health.ts'
import {
  anything,
  boolean,
  dictionary,
  integer,
  listOf,
  oneOf,
  Param,
  path,
  record,
  text,
} from '../../modules/sdk/params.ts'
import { chosenName } from '../name.ts'
import { readBatchSize } from '../roll/batch-size.ts'
import { port, readRange } from './ports.ts'

const size = () =>
  integer()
    .strict()
    .map((value, name) => {
      if (value < 1) throw new MusterError(`${name} must be 1 or more, not ${value}`)
      return value
    })

function checkImage(image: string): string {
  if (IMAGE_NAMES.has(image) || /^ami-[\da-f]+$/.test(image) || canNameOwnImage(image)) return image
  const hint =
    didYouMean(image, IMAGE_NAMES.keys()) ??
    `Give an AMI id, the name of an image of your own, or one of ${[...IMAGE_NAMES.keys()].join(', ')}.`
  throw new MusterError(`"${image}" is not an image that muster knows`, { hint })
}

const someOf = (names: ReturnType<typeof alternatives>) =>
  names.map((given, name) => {
    if (given.length === 0) throw new MusterError(`${name} is empty`)
    return given
  })

const key = path().describe('Your own private key file. Without it, a key is generated and kept on this machine.')

function checkMount(path: string): string {
  if (/^(\/(?!\.\.?(\/|$))[^/\n]+)+\/?$/.test(path)) return path.replace(/\/$/, '')
  throw new MusterError(`"${path}" cannot be a mount point`, { hint: 'Give a whole path, such as /srv/data.' })
}

function checkDevice(device: string): string {
  if (/^\/dev\/sd[f-z]$/.test(device)) return device
  throw new MusterError(`"${device}" cannot be a volume's device`, { hint: 'Give one from /dev/sdf to /dev/sdz.' })
}

export const volumeParams = {
  size: size().required().describe('In GiB.'),
  type: oneOf('gp3', 'gp2', 'io1', 'io2', 'st1', 'sc1', 'standard').describe('gp3 by default.'),
  iops: size().describe('Required for io1 and io2.'),
  mount: text().map(checkMount).describe('Where to mount it. It is formatted if it is blank.'),
  keep: boolean().describe('It follows its slot from instance to instance, and outlives "down".'),
  device: text().map(checkDevice).describe('What tells it from the others. By default, its place in the list does.'),
}

const roleParams = {
  policies: listOf(text()).describe('Managed policies, by name or ARN.'),
  inline: anything().describe('A policy document, a list of its statements, or documents by name.'),
}

const MOST_ZONES = 8

/** A zone's letter chooses its subnets' blocks. */
const zoneChoice = anything().map((given, name) => {
  if (typeof given === 'number' && Number.isInteger(given) && given >= 1 && given <= MOST_ZONES) return given
  const names = typeof given === 'number' ? [] : (alternatives().read(given, name) ?? [])
  if (names.length > 0 && names.every((each) => /^[a-z-]+-\d[a-h]$/.test(each))) return names
  throw new MusterError(`${name} must be a number from 1 to ${MOST_ZONES}, or a list such as [us-east-1a, us-east-1b]`)
})

function checkBlock(written: string): string {
  const block = canonicalBlock(written)
  if (block === written && /^[\d.]+\/(1[6-9]|2[0-3])$/.test(block)) return block
  throw new MusterError(`"${written}" cannot be a network's cidr`, {
    hint: 'Give an IPv4 block from /16 to /23, such as 10.0.0.0/16.',
  })
}

export const networkParams = {
  cidr: text().map(checkBlock).default('10.0.0.0/16').describe('10.0.0.0/16 by default. It cannot change.'),
  zones: zoneChoice.default(2).describe('How many zones, or their names. 2 by default.'),
}

function readTarget(written: string): { group: string; port: number } {
  const [, group, port] = /^([^:\s]+):(\d+)$/.exec(written.trim()) ?? []
  if (group && Number(port) >= 1 && Number(port) <= 65535) return { group, port: Number(port) }
  throw new MusterError(`"${written}" is not a group and a port`, { hint: 'Write one such as "web:8080".' })
}

function checkCertificate(arn: string): string {
  if (/^arn:[\w-]+:(acm|iam):[\w-]*:\d+:(server-)?certificate\/\S+$/.test(arn)) return arn
  throw new MusterError(`"${arn}" is not a certificate's ARN`, { hint: '"aws acm list-certificates" shows them.' })
}

export const balancerParams = {
  to: text().map(readTarget).required().describe('The group and the port that get the traffic, as in "web:8080".'),
  dns: text().describe('A name for it, in a public hosted zone of the account.'),
  certificate: text().map(checkCertificate).describe("A certificate's ARN. With it, HTTP redirects to HTTPS."),
  subnets: someOf(alternatives()).describe(
    "Public subnets for it, where the group's own are private ones that exist already.",
  ),
}

export const groupParams = {
  count: howMany().describe('How many instances. 1 by default.'),
  min_count: howMany().describe('So many are enough, if EC2 has no more. All of them by default.'),
  type: someOf(alternatives()).describe('The instance type, or several in order of preference. t3.micro by default.'),
  image: text()
    .map(checkImage)
    .describe(
      `An AMI id, the name of an image of your own, or one of ${[...IMAGE_NAMES.keys()].join(', ')}. ubuntu-24.04 by default.`,
    ),
  user: text().describe('The login user. An image name brings its own; any other image needs one.'),
  disk: size().describe("The size of the root disk in GiB. The image's own by default."),
  ports: listOf(port()).describe(
    'Open to the internet, as in [80, 8000-8080, 53/udp], or to a group or range: {port, from}.',
  ),
  volumes: listOf(record(volumeParams)).describe('More disks, all encrypted.'),
  subnet: someOf(alternatives()).describe(
    "A subnet's id, or several to spread over. By default, the first of the default VPC's that has room.",
  ),
  security_groups: listOf(text()).describe('More security groups, which exist already, by name or id.'),
  private: boolean().describe("No public address. In the stack's own network, a subnet behind a NAT gateway."),
  via: text().describe('The group whose first host is the jump host.'),
  public_ip: boolean().describe(
    "Whether hosts get a public address. By default, as their subnet says: the default VPC's do.",
  ),
  zones: someOf(alternatives()).describe(
    "The zones of the default VPC to try, in order, or those of the stack's network to spread over. All by default.",
  ),
  spot: spotChoice().describe('Launch as spot instances. "prefer" falls back to on demand.'),
  health: record(healthParams).describe('What each host must pass after the plays: {port}, {port, path} or {command}.'),
  protect: boolean().describe('Never replaced, pruned or taken down without --force.'),
  user_data: text().describe('Given to cloud-init at the first boot.'),
  role: record(roleParams).describe("A role and an instance profile of the stack's own."),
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
  authorized_keys: listOf(text()).describe(
    'Public keys, or their files. Each "up" writes them to the login user, and revokes those that were dropped.',
  ),
  wait: boolean().describe('Wait until every host answers SSH before the plays. True by default.'),
  batch: text()
    .map(readBatchSize)
    .describe('How many hosts a roll changes at a time, such as 1 or 25%. All of them by default.'),
  network: record(networkParams).describe("A VPC of the stack's own."),
  isolate: boolean().describe('Members reach each other only as ports, via and load_balancer say.'),
  load_balancer: record(balancerParams).describe('An application load balancer, open to the internet.'),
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
  'authorized_keys',
  'wait',
  'batch',
  'defaults',
  'instances',
  'ports',
  ...['network', 'isolate', 'to', 'private', 'via', 'volumes', 'mount', 'keep', 'device'],
])
