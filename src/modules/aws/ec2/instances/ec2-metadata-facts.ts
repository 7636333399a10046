import { gunzipSync } from 'node:zlib'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { instances } from '../../../../aws/ec2/instance.ts'
import { ec2Service } from '../../../../aws/ec2/service.ts'
import { sh } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Value } from '../../../../core/value.ts'
import { parseJson } from '../../../../python/json.ts'
import { toText } from '../../../../python/text.ts'
import { keepSecret } from '../../../../secrets/secrets.ts'
import { failureOf, hostOf } from '../../../sdk/host.ts'
import { defineModule, type TaskContext } from '../../../sdk/module.ts'
import { integer, refused } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { metadataOf, regionOf } from './sandbox-metadata.ts'

const NO_CURL = 3
const NO_TOKEN = 4

/** Walks the whole tree in one round trip, and prints each path and its value, ended by NULs. */
const crawl = (tokenSeconds: number) => sh`
command -v curl >/dev/null || exit ${NO_CURL}
root=http://169.254.169.254/latest
ask() { curl -q --globoff --silent --fail --noproxy '*' --connect-timeout 3 --max-time 10 "$@"; }
token=$(ask --show-error --request PUT --header ${`X-aws-ec2-metadata-token-ttl-seconds: ${tokenSeconds}`} "$root/api/token") || exit ${NO_TOKEN}
get() { printf 'header = "X-aws-ec2-metadata-token: %s"\n' "$token" | ask --config - "$root/$1"; }
walk() {
  get "$1" | while IFS= read -r entry || [ -n "$entry" ]; do
    case $1$entry in
      meta-data/public-keys/) ;;
      */) walk "$1$entry" ;;
      *) printf '%s\0' "$1$entry"; get "$1$entry"; printf '\0' ;;
    esac
  done
}
walk meta-data/
walk dynamic/
printf 'public-key\0'; get meta-data/public-keys/0/openssh-key; printf '\0'
printf 'user-data\0'; get user-data | base64; printf '\0'`

function userDataOf(base64: string): string {
  const bytes = Buffer.from(base64, 'base64')
  return (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes).toString()
}

function fieldsOfDocument(text: string): [Value, Value][] {
  try {
    const document = text.trimStart().startsWith('{') ? parseJson(text) : null
    return document instanceof Map ? [...document] : []
  } catch {
    return []
  }
}

const factName = (path: string) => `ansible_ec2_${path.replace(/^(meta-data|dynamic)\//, '').replace(/[/:-]/g, '_')}`

function factsFrom(entries: ReadonlyMap<string, string>): Map<string, Value> {
  const facts = new Map<string, Value>()
  const tags = new Map<string, string>()
  for (const [path, text] of entries) {
    if (path === 'user-data' || path === 'public-key') {
      facts.set(factName(path), text === '' ? 'None' : path === 'user-data' ? userDataOf(text) : text)
      continue
    }
    facts.set(factName(path), /\/security-group(s|-ids)$/.test(path) ? text.split('\n').join(',') : text)
    for (const [key, value] of fieldsOfDocument(text)) {
      if (key === 'SecretAccessKey' || key === 'Token') keepSecret(toText(value))
      facts.set(factName(`${path}/${toText(key).toLowerCase()}`), value)
    }
    const [, role] = /^meta-data\/iam\/security-credentials\/(.+)/.exec(path) ?? []
    if (role) facts.set(factName('iam-instance-profile-role'), role)
    const [, tag] = /^meta-data\/tags\/instance\/(.+)/.exec(path) ?? []
    if (tag) tags.set(tag, text)
  }
  const region = facts.get(factName('instance-identity-document-region'))
  if (region) facts.set(factName('placement-region'), region)
  return facts.set(factName('instance-tags'), tags).set(factName('instance-tags-keys'), [...tags.keys()])
}

async function factsInSandbox({ cloud, connection, host }: TaskContext): Promise<Map<string, Value>> {
  const known = cloud.instances.describedAt(connection.settings.address)
  if (!known) throw new MusterError(`${host} is not one of this run's instances, so it has no metadata in the sandbox`)
  // An Elastic IP may have been given to it since.
  const ec2 = await cloud.connect(ec2Service, { region: regionOf(known) })
  const [current = known] = await instances.list(ec2, exactly({ 'instance-id': instances.idOf(known) }))
  return factsFrom(metadataOf(current))
}

export const ec2MetadataFacts = defineModule({
  name: 'ec2_metadata_facts',
  aliases: ['ec2_facts'],
  collections: ['amazon.aws'],
  defaultsGroup: 'aws',
  leavesHostAlone: true,
  effect: 'sets-facts',
  summary: "Read an instance's own metadata, on the instance, as `ansible_ec2_*` facts.",
  notes: [
    'The host needs curl.',
    'Tested on a stand-in for the metadata service only.',
    "In the sandbox it gives the common facts, from EC2's description of the instance: ids, type, addresses, names, place and groups.",
  ],
  params: {
    metadata_token_ttl_seconds: integer()
      .default(60)
      .map((seconds, name) => {
        if (seconds >= 1 && seconds <= 21600) return seconds
        throw new ParameterError(name, `${name} must be from 1 to 21600, not ${seconds}`)
      }),
    validate_certs: refused('The metadata service has no certificate.', true, false),
  },

  async run(args, task) {
    // The sandbox has no such service, and on localhost the request would leave it.
    if (task.cloud.sandboxed) return { fields: { changed: false, ansible_facts: await factsInSandbox(task) } }
    const completed = await hostOf(task).run(crawl(args.metadata_token_ttl_seconds))
    if (completed.status === NO_CURL) {
      throw new MusterError(`${task.host} has no curl, with which the metadata is read`, {
        hint: 'Install curl first.',
      })
    }
    if (completed.status === NO_TOKEN) {
      throw failureOf(
        completed,
        `the metadata service did not answer on ${task.host}: it is not an EC2 instance, or has http_endpoint disabled`,
      )
    }
    if (completed.status !== 0) throw failureOf(completed)
    const entries = [...completed.stdout.toString().matchAll(/([^\0]*)\0([^\0]*)\0/g)]
    return {
      fields: {
        changed: false,
        ansible_facts: factsFrom(new Map(entries.map(([, path = '', text = '']) => [path, text]))),
      },
    }
  },
})
