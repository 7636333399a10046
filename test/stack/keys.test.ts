import { expect, test } from 'vitest'
import { eventsIn, launch, play, project, publicKey, refused, stackFile, writes } from '../support/stack.ts'

const OWN_KEYS = { 'alice.pub': publicKey(), 'bob.pub': publicKey() }
const pairsIn = (ec2) =>
  Object.fromEntries(
    ec2
      .regions()[0]
      .keyPairs.all()
      .map(({ KeyName, PublicKey }) => [KeyName, PublicKey]),
  )

test('key pairs are named alike in any order of groups', async () => {
  const groups = Object.entries({
    web: {},
    db: { key: 'alice' },
    admin: { key: 'alice' },
    ci: { key: 'bob' },
    qa: { key: 'keys/../bob' },
  })
  for (const order of [groups, groups.toReversed()]) {
    const { ec2, ok } = await project({ 's.yml': stackFile(Object.fromEntries(order)), ...OWN_KEYS })
    expect((await ok('plan s.yml')).stdout.match(/^\+ +key pair/gm)).toHaveLength(3)
    await ok('up s.yml')
    expect(Object.keys(pairsIn(ec2)).sort()).toEqual(['muster/s', 'muster/s/admin', 'muster/s/ci'])
  }
})

test('a stack keeps the pairs that the first release named by the order of its groups', async () => {
  const { ec2, ok, write } = await project({
    's.yml': play(
      { ec2_key: { name: 'muster/s', key_material: OWN_KEYS['alice.pub'] } },
      { ec2_key: { name: 'muster/s/web', key_type: 'ed25519' } },
    ),
    ...OWN_KEYS,
  })
  await ok('up s.yml --stack s')
  const before = pairsIn(ec2)
  for (const instances of [
    { admin: { key: 'alice' }, web: {} },
    { front: {}, back: { key: 'alice' } },
  ]) {
    write('s.yml', stackFile(instances))
    await ok('up s.yml --prune --yes')
    expect(pairsIn(ec2)).toEqual(before)
  }
})

test('a new key is drift, and the old pair stays until its last instance is replaced', async () => {
  const { ec2, ok, write, stateFiles, named } = await project({ 's.yml': stackFile({ web: {} }), ...OWN_KEYS })
  await ok('up s.yml')
  const before = pairsIn(ec2)
  write('s.yml', stackFile({ web: { key: 'alice' } }))
  const [{ rows }] = eventsIn(await ok('plan s.yml --prune --json'), 'plan')
  expect(rows.find(({ name, kind }) => kind === 'key pair' && name === 'muster/s')).toMatchObject({
    action: 'orphan',
    details: [expect.stringContaining('used by')],
  })
  expect((await ok('up s.yml --prune --yes')).stdout).toMatch(
    /key: muster\/s -> muster\/s\+\w+[\s\S]*stays even with --prune/,
  )
  expect(pairsIn(ec2)).toMatchObject(before)
  expect(stateFiles().filter(({ name }) => name.endsWith('.pem'))).toHaveLength(1)

  await ok('up s.yml --replace --prune --yes')
  expect(Object.keys(pairsIn(ec2))).toEqual([(await named('s-web-1')).KeyName])
})

test("a playbook can neither remove nor replace a live instance's key", async () => {
  const made = [{ ec2_key: { name: 'made', key_type: 'ed25519' } }, launch('web', { key_name: 'made' })]
  const { ec2, ok, write } = await project({ 'site.yml': play(...made) })
  await ok('up site.yml')
  const changes = [{ state: 'absent' }, { key_type: 'rsa' }, { key_material: OWN_KEYS['bob.pub'] }]
  write(
    'site.yml',
    play(...changes.flatMap((change) => refused({ ec2_key: { name: 'made', ...change } }, 'while web runs with it'))),
  )
  await ok('up site.yml')
  expect(writes(ec2.calls)).toEqual({ ImportKeyPair: 1, RunInstances: 1 })

  write(
    'site.yml',
    play({ ec2_instance: { name: 'web', state: 'absent' } }, { ec2_key: { name: 'made', state: 'absent' } }),
  )
  await ok('plan site.yml')
  await ok('up site.yml')
  expect(ec2.leftovers()).toEqual([])
})

test('plan makes a key or a group that two tasks name once', async () => {
  const twice = [{ ec2_key: { name: 'made' } }, { ec2_security_group: { name: 'gate', description: 'd' } }]
  const { ok } = await project({ 'site.yml': play(...twice, ...twice) })
  const [{ rows }] = eventsIn(await ok('plan site.yml --json'), 'plan')
  expect(rows.map(({ action, name }) => `${action} ${name}`)).toEqual(['create made', 'create gate'])
})
