import { afterAll, describe, expect, test } from 'vitest'
import { canRunSandbox, homeOf, ME } from '../support/sandbox.ts'
import { project, QUICK } from '../support/stack.ts'
import { asStackFile, PROJECT } from './examples.ts'
import { PAGES } from './pages.ts'

// ARCHITECTURE.md's playbook needs its module, and runs in add-a-module.test.ts.
const blocks = PAGES.filter(({ path }) => path !== 'ARCHITECTURE.md')
  .flatMap(({ blocks }) => blocks)
  .filter(({ language }) => language === 'yaml' || language === 'yml')
const inventories = blocks.filter(({ code }) => /^plugin:/m.test(code))
const stacks = blocks
  .filter((block) => !inventories.includes(block))
  .map(({ place, code }, index) => ({ place, name: `example-${index}`, text: asStackFile(code) }))

describe.skipIf(!(await canRunSandbox())).concurrent('in the sandbox', () => {
  const home = homeOf(ME, { ...PROJECT, ...Object.fromEntries(stacks.map(({ name, text }) => [`${name}.yml`, text])) })
  afterAll(home.remove)

  test.each(stacks)('the example at $place comes up', async ({ name }) => {
    const { exit, stdout, stderr } = await home.muster(['up', `${name}.yml`, '--sandbox', '--stack', name], QUICK)
    // The sandbox has no hosted zone, and says so.
    const complaints = stderr.replace(/^.*goes on without the name\.\n/s, '').replace(/^waiting: .*\n/gm, '')
    expect({ exit, stderr: complaints }, stdout).toEqual({ exit: 0, stderr: '' })
    expect(stdout).not.toContain('no hosts matched')
  })
})

test.each(inventories)('the inventory at $place lists a matching instance', async ({ code }) => {
  const { bystander, ok } = await project({
    'aws_ec2.yml': code.replace('eu-west-1', 'us-east-1'),
    'site.yml': '- hosts: aws_ec2',
  })
  await bystander({ Name: 'shop', Env: 'prod', Role: 'web' })
  const { stdout, stderr } = await ok('run -i aws_ec2.yml site.yml --list-hosts')
  expect(stderr).toBe('')
  expect(stdout).toContain('shop')
})
