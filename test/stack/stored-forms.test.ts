// A later muster must find what an earlier one made. A change that fails here needs a migration, not new values.

import { execFileSync } from 'node:child_process'
import { relative } from 'node:path'
import { expect, test } from 'vitest'
import { endpointKeyOf } from '../../src/stack/state/state-folder.ts'
import { IMAGE, tagsOf } from '../support/ec2.ts'
import { NETWORK, nat, policy, record, recordsIn, role, ZONE } from '../support/services.ts'
import { launch, play, project } from '../support/stack.ts'

test('tags, client tokens and state files are those that every release has written', async () => {
  const counted = { image: IMAGE, exact_count: 1, count_tag: { Name: 'db' }, instance_tags: { Name: 'db' } }
  const { ok, cwd, live, stateFiles, stateHome } = await project({
    'shop/site.yml': play(
      { ec2_key: { name: 'made', key_type: 'ed25519' } },
      launch('web[1]', { user_data: 'text', volumes: [{ device_name: '/dev/sdf', ebs: { volume_size: 1 } }] }),
      { ec2: counted },
    ),
  })
  execFileSync('sh', ['-c', 'git init -q && git remote add origin git@example.com:team/shop.git'], { cwd })
  await ok('up shop/site.yml -e env=prod')

  const stored = (await live()).map((each) => ({ ...tagsOf(each), token: each.ClientToken }))
  expect(stored.sort((a, b) => a.Name.localeCompare(b.Name))).toMatchInlineSnapshot(`
    [
      {
        "Name": "db",
        "muster:launch": "volumes=74234e user_data=74234e spot=74234e",
        "muster:origin": "6d416010e5d6-af1c8609c3b0",
        "muster:slot": "db@60eacd#1",
        "muster:stack": "shop-site",
        "token": "muster-b3b2b7d3b2dd2c0d218e06b500349585f42bc432-0",
      },
      {
        "Name": "web[1]",
        "muster:launch": "volumes=973b4d user_data=1e1d0f spot=74234e",
        "muster:origin": "6d416010e5d6-af1c8609c3b0",
        "muster:slot": "web_1_#1~f4b22fbdfbd6",
        "muster:stack": "shop-site",
        "token": "muster-1b34ea2e195f3d44677bacb91e58c86ff12b8d7b-0",
      },
    ]
  `)
  const paths = stateFiles().map(({ parentPath, name }) => relative(stateHome, `${parentPath}/${name}`))
  expect(paths.map((path) => path.replace(/endpoint\.\w{10}/, 'WORLD')).sort()).toMatchInlineSnapshot(`
    [
      "stacks/shop-site/WORLD-901372584012/format",
      "stacks/shop-site/WORLD-901372584012/keys/us-east-1/made.pem",
      "stacks/shop-site/WORLD-901372584012/regions/us-east-1",
    ]
  `)
  expect(
    [undefined, 'http://127.0.0.1:4566/'].map((endpoint) => endpointKeyOf(endpoint, undefined)),
  ).toMatchInlineSnapshot(`
    [
      "aws",
      "endpoint.de17eadc96",
    ]
  `)
})

test("what marks the later kinds as a stack's is what every release has written", async () => {
  const tasks = [
    ...NETWORK,
    nat(),
    role('app'),
    policy('app', 'read'),
    { route53_zone: { zone: ZONE } },
    record('www', '192.0.2.1', { identifier: 'a', weight: 1 }),
  ]
  const { ec2, ok } = await project({ 'site.yml': play(...tasks) })
  await ok('up site.yml --stack s')
  const [[gateway], [zone]] = [ec2.natGateways(), ec2.hostedZones()]
  const stored = {
    gateway: tagsOf(gateway),
    role: tagsOf({ Tags: ec2.roles()[0].tags }),
    zone: [zone.CallerReference.slice(0, -36), zone.tags.get('muster:slot')],
    records: recordsIn(ec2),
  }
  const steady = JSON.stringify(stored, null, 1).replace(/\w{12}-\w{12}|subnet-\w+|\d{4}-[\d:T.-]+Z/g, '...')
  expect(steady).toMatchInlineSnapshot(`
    "{
     "gateway": {
      "muster:stack": "s",
      "muster:origin": "...",
      "muster:kinds": "ec2:natgateway iam:instance-profile iam:role iam:role-policy route53:hosted-zone route53:record",
      "muster:slot": "NAT in ...#1",
      "muster:created": "..."
     },
     "role": {
      "muster:stack": "s",
      "muster:origin": "...",
      "muster:region": "us-east-1"
     },
     "zone": [
      "muster-20c4180b83e392ee15834bda-",
      "example.test"
     ],
     "records": {
      "www": "192.0.2.1",
      "_muster-a-ca978112ca.www": "\\"muster:stack=s\\",\\"muster:origin=...\\",\\"muster:region=us-east-1\\""
     }
    }"
  `)
})
