import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { recap } from '../support/cli.ts'
import { ec2Client } from '../support/ec2.ts'
import { canRunSandbox, type Home, ME, sandboxForTest, type Who } from '../support/sandbox.ts'

/** Brings a template up twice and takes it down, and gives what `command` printed on its hosts in between. */
async function rehearse(home: Home, template: string, command: string) {
  const stack = ['--sandbox', join(home.root, 'templates', template, 'stack.yml')]
  async function succeed(args: string[]) {
    const { exit, output } = await home.muster(args)
    expect(exit, output).toBe(0)
    return output
  }
  const changes = (output: string) => Object.values(recap(output)).map(({ changed }) => changed > 0)

  // Three hosts and localhost.
  expect(changes(await succeed(['up', ...stack]))).toEqual([true, true, true, true])
  expect(changes(await succeed(['up', ...stack]))).toEqual([false, false, false, false])
  expect((await home.status()).instances).toEqual({ running: 3 })
  const printed = await succeed(['exec', ...stack, '--', command])
  await succeed(['down', ...stack, '--yes'])
  expect((await home.status()).instances).toEqual({ terminated: 3 })
  return printed
}

async function expectEmptyAccount(home: Home) {
  const ec2 = ec2Client((await home.status()).endpoint, { accessKeyId: 'SANDBOX' })
  expect((await ec2.describeVpcs()).Vpcs.map(({ IsDefault }) => IsDefault)).toEqual([true])
  expect((await ec2.describeSecurityGroups()).SecurityGroups.map(({ GroupName }) => GroupName)).toEqual(['default'])
  expect((await ec2.describeKeyPairs()).KeyPairs ?? []).toEqual([])
}

for (const who of ['root', 'an ordinary user'] satisfies Who[]) {
  test.skipIf(!(await canRunSandbox(who)))(`templates/web converges in a sandbox started by ${who}`, async () => {
    const home = sandboxForTest({}, who)
    const printed = await rehearse(home, 'web', 'getent hosts db-1; curl -s localhost || true')
    const [, database] = /([\d.]+)\s+db-1$/m.exec(printed)
    expect(printed).toContain('<h1>web-2 of 2 web hosts</h1>')
    expect(printed).toContain(`with the database at ${database}.`)
    expect(printed).toContain('It says: Hello from db-1')
    if (who === ME) await expectEmptyAccount(home)
  })
}

for (const who of ['root', 'an ordinary user'] satisfies Who[]) {
  test.skipIf(!(await canRunSandbox(who)))(
    `templates/production rolls to a new image for ${who}, and loses no request and no data`,
    async () => {
      const home = sandboxForTest({}, who)
      await home.ok(['init', 'production'])
      const up = (...flags: string[]) => home.ok(['up', 'stack.yml', '--sandbox', ...flags])
      const url = /^URL: (.*)/m.exec((await up()).stdout)[1]
      const file = join(home.home, 'stack.yml')
      writeFileSync(file, readFileSync(file, 'utf8').replace('ubuntu-24.04', 'debian-12'))

      const client = `for (let lane = 4; lane--; ) void (async () => {
      while (!require('node:fs').existsSync('enough')) {
        console.log(await fetch('${url}').then(async (reply) => reply.status + ' ' + (await reply.text()).trim(), String))
        await require('node:timers/promises').setTimeout(20)
      }
    })()`
      const stream = home.run([process.execPath, '-e', client])
      await up('--replace', '--force', '--yes').finally(() => writeFileSync(join(home.home, 'enough'), ''))
      const replies = (await stream).stdout.trim().split('\n')

      expect(replies.filter((reply) => !reply.startsWith('200 <h1>web-'))).toEqual([])
      const distinct = (pattern: RegExp) => new Set(replies.map((reply) => pattern.exec(reply)[1])).size
      expect([distinct(/This is (\S+)/), distinct(/written by (\S+)/)]).toEqual([4, 1])
      expect((await home.status()).instances).toEqual({ running: 4, terminated: 4 })
    },
  )
}

describe.skipIf(!(await canRunSandbox()))('in the sandbox', () => {
  test('templates/loop puts each instance in the group of its dictionary key', async () => {
    const home = sandboxForTest()
    const printed = await rehearse(home, 'loop', 'cat /etc/motd')
    expect(printed.match(/\d \w+ hosts/g).sort()).toEqual(['1 db hosts', '2 web hosts', '2 web hosts'])
    await expectEmptyAccount(home)
  })

  test('templates/production serves from private hosts, which exec and ssh reach through the gate', async () => {
    const home = sandboxForTest()
    const stack = ['--sandbox', join(home.root, 'templates/production/stack.yml')]
    const up = await home.muster(['up', ...stack])
    expect([up.exit, up.output]).toEqual([0, expect.stringContaining('URL: http://127.0.0.1:')])
    const { stdout } = await home.muster(['exec', ...stack, '--', 'echo "from $SSH_CONNECTION"'])
    expect(stdout.match(/from 10\.20\.0\.\d+ \d+ 10\.20\.1\d\d\./g)).toHaveLength(3)
    expect((await home.muster(['ssh', ...stack, 'web-2', '--', 'curl -s localhost:8080'])).stdout).toContain(
      '<h1>web-2</h1>',
    )
    const { hosts } = JSON.parse((await home.muster(['inventory', ...stack, '--format', 'json'])).stdout).all
    const { ansible_ssh_private_key_file: key, ansible_ssh_common_args: words } = hosts['db-1']
    expect([key, readFileSync(key, 'utf8')]).toEqual([
      expect.not.stringContaining('%'),
      expect.stringContaining('PRIVATE KEY'),
    ])
    expect(words).toContain(hosts['gate-1'].ansible_host)
    expect((await home.muster(['down', ...stack, '--yes', '--force', '--delete-volumes'])).exit).toBe(0)
    await expectEmptyAccount(home)
  })

  test('templates/bastion reaches its private hosts through the bastion', async () => {
    const home = sandboxForTest()
    const printed = await rehearse(home, 'bastion', 'echo "from $SSH_CONNECTION"')
    expect(printed.match(/from 10\.20\.0\.\d+ \d+ 10\.20\.1\.\d+/g)).toHaveLength(2)
    await expectEmptyAccount(home)
  })
})
