import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { launch, play, project, stackFile } from '../support/stack.ts'

const folderOf = (stateHome: string, stack: string) => {
  const folder = join(stateHome, 'stacks', stack)
  return join(folder, readdirSync(folder)[0])
}

/** Unlike permissions, these stop root too. */
function replaceWithFile(path: string) {
  rmSync(path, { recursive: true, force: true })
  writeFileSync(path, '')
}
function replaceWithFolder(path: string) {
  rmSync(path, { recursive: true, force: true })
  mkdirSync(path)
}

const DAMAGE = {
  'an empty format file': (folder) => writeFileSync(join(folder, 'format'), ''),
  'a newer format': (folder) => writeFileSync(join(folder, 'format'), '2\n'),
  'a format file that cannot be read': (folder) => replaceWithFolder(join(folder, 'format')),
  'a garbled region': (folder) => writeFileSync(join(folder, 'regions/eu-west-1'), '\0\0\0'),
  'a region of the wrong shape': (folder) =>
    writeFileSync(join(folder, 'regions/eu-west-1'), '{"region": 5, "profile": []}'),
  'a region that cannot be read': (folder) => replaceWithFolder(join(folder, 'regions/eu-west-1')),
  'a stray file': (folder) => writeFileSync(join(dirname(folder), 'notes.txt'), ''),
}

test.each(Object.keys(DAMAGE))('%s hides no instance from status and down', async (name) => {
  const { ec2, ok, stateHome } = await project({ 's.yml': stackFile({ web: {} }, { region: 'eu-west-1' }) })
  await ok('up s.yml')
  DAMAGE[name](folderOf(stateHome, 's'))
  expect((await ok('status --stack s')).stdout).toContain(ec2.live()[0].id)
  await ok('down --stack s --yes')
  expect(ec2.leftovers()).toEqual([])
})

test('up still refuses a folder of a newer format', async () => {
  const { ok, run, stateHome } = await project({ 'site.yml': play(launch('web')) })
  await ok('up site.yml --stack s')
  DAMAGE['a newer format'](folderOf(stateHome, 's'))
  expect(await run('up site.yml --stack s')).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining('Upgrade muster'),
  })
})

test("one stack's trouble does not stop reap", async () => {
  const { ec2, ok, stateHome } = await project({ 'site.yml': play(launch('web')) })
  for (const stack of ['a', 'b', 'c']) await ok(`up site.yml --stack ${stack}`)
  await ec2.client.createTags({
    Resources: ec2.leftovers(),
    Tags: [{ Key: 'muster:expires', Value: '2020-01-01T00:00:00Z' }],
  })
  DAMAGE['an empty format file'](folderOf(stateHome, 'a'))
  writeFileSync(join(folderOf(stateHome, 'b'), 'regions/us-east-1'), '{"endpoint": "no such place"}')
  expect((await ok('reap --yes')).stderr).toContain('the stack b is looked for only in us-east-1')
  expect(ec2.leftovers()).toEqual([])
})

test('a folder that stops taking writes after the launch costs neither the summary nor the roll-back', async () => {
  const plays = [{ hosts: 'web', gather_facts: false, tasks: [{ assert: { that: 'works | bool' } }] }]
  const { ec2, ok, run, stateHome } = await project({ 's.yml': stackFile({ web: { count: 2 } }, { plays }) })
  ec2.onCall(({ action }) => action === 'RunInstances' && replaceWithFile(join(folderOf(stateHome, 's'), 'hosts')))
  expect((await run('up s.yml -e works=no --down-on-failure')).exit).toBe(2)
  expect([ec2.totals.launched, ec2.leftovers()]).toEqual([2, []])

  const { stdout, stderr } = await ok('up s.yml -e works=yes')
  expect(stderr.match(/cannot write to the state folder/g)).toHaveLength(1)
  expect(stdout).toMatch(/web-2 +i-\w+[\s\S]*muster down s.yml --region us-east-1/)
})

test('a key that cannot be saved launches nothing', async () => {
  const { ec2, run, stateHome } = await project({ 's.yml': stackFile({ web: {} }) })
  mkdirSync(dirname(stateHome), { recursive: true })
  replaceWithFile(stateHome)
  expect((await run('up s.yml')).output).toContain("cannot save the stack's key")
  expect(ec2.leftovers()).toEqual([])
})
