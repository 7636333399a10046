import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { besideAnsible } from '../../../support/aws-tasks.ts'
import { folder } from '../../../support/cli.ts'
import { ec2Client } from '../../../support/ec2.ts'
import { startMoto } from '../../../support/moto.ts'
import { motoPrograms, unlessUnavailable } from '../../../support/tools.ts'

const moto = await unlessUnavailable('moto', motoPrograms)

/** Each leaf as `path: type`, with the value itself where it is true or false. */
function leaves(value: unknown, path: string): string[] {
  if (Array.isArray(value) && value.length > 0) return value.flatMap((item) => leaves(item, `${path}[]`))
  if (value && typeof value === 'object' && Object.keys(value).length > 0) {
    return Object.entries(value).flatMap(([key, field]) =>
      /^(deprecations|warnings)$/.test(key) ? [] : leaves(field, `${path}.${key}`),
    )
  }
  return [`${path}: ${typeof value === 'string' || typeof value === 'number' ? typeof value : JSON.stringify(value)}`]
}

async function shapesOnMoto(playbook) {
  const { endpoint, close } = await startMoto(moto)
  try {
    const client = ec2Client(endpoint)
    const zone = 'us-east-1a'
    const [{ ImageId }] = (await client.describeImages({ Owners: ['099720109477'] })).Images
    const { Instances } = await client.runInstances({
      ImageId,
      MinCount: 1,
      MaxCount: 1,
      Placement: { AvailabilityZone: zone },
    })
    const out = join(folder(), 'results.json')
    const variables = JSON.stringify({ out, zone, instance: Instances[0].InstanceId })
    await playbook([fileURLToPath(new URL('tasks.yml', import.meta.url)), '-e', variables], {
      AWS_ENDPOINT_URL: endpoint,
      AWS_DEFAULT_REGION: 'us-east-1',
    })
    const results = Object.entries(JSON.parse(readFileSync(out, 'utf8')))
    return [...new Set(results.flatMap(([name, result]) => leaves(result, name.slice(2))))].sort()
  } finally {
    await close()
  }
}

test.skipIf(!moto)("results have the keys, types and truth values of Ansible's", { timeout: 600_000 }, async () => {
  const { ansible, muster } = await besideAnsible(new URL('ansible.json', import.meta.url), shapesOnMoto)
  // muster asks for no account alias and nothing of DNSSEC, and its AWS modules show no differences.
  const lacking = /^(caller_info\.account_alias|zone_\w+\.(result\.)?dnssec|profile_\w+\.diff)\b/
  expect(ansible.filter((leaf) => !muster.includes(leaf) && !lacking.test(leaf))).toEqual([])
  // It describes a volume that is already mapped, as it does on the run that maps it. And it spells one key both ways.
  const extra = /^(volume_kept\.volume(\.|_type)|wildcard_kept\.resource_record_sets)/
  expect(muster.filter((leaf) => !ansible.includes(leaf) && !extra.test(leaf))).toEqual([])
})
