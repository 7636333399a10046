import { execFile } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { copyOfCheckout } from '../support/checkout.ts'
import { folder, isolatedEnvironment, ROOT } from '../support/cli.ts'
import { startMoto } from '../support/moto.ts'
import { NETWORK } from '../support/services.ts'
import { eventsIn, play, QUICK } from '../support/stack.ts'
import { motoPrograms, unlessUnavailable } from '../support/tools.ts'
import { readPage } from './pages.ts'

const moto = await unlessUnavailable('moto', motoPrograms)
const node = (args: string[], options = {}) =>
  promisify(execFile)(process.execPath, args, options).catch(({ stdout, stderr }) => expect.fail(stdout + stderr))

function withTheExample() {
  const copy = copyOfCheckout()
  const edit = (path: string, change) => writeFileSync(join(copy, path), change(readFileSync(join(copy, path), 'utf8')))
  const blocks = readPage('ARCHITECTURE.md').blocks.filter(({ code }) => /VpnGateway/.test(code))
  const [calls, ...files] = blocks.map(({ code }) => code)
  const [describe, ...changes] = calls.split('\n')
  for (const code of files) writeFileSync(join(copy, /^\/\/ (\S+)/.exec(code)[1]), code)
  edit('src/aws/ec2/actions.ts', (text) =>
    text.replace("('Read', {", `$& ${describe}`).replace("('Networks', {", `$& ${changes.join('')}`),
  )
  const imported = "import { ec2VpcVgw } from './network/ec2-vpc-vgw.ts'\n"
  edit('src/modules/aws/ec2/index.ts', (text) => imported + text.replace('Module[] = [', '$& ec2VpcVgw,'))
  return copy
}

test.skipIf(!moto)(
  'the example kind compiles, and is planned, made once, pruned and taken down',
  { timeout: 600_000 },
  async () => {
    const copy = withTheExample()
    await node([join(ROOT, 'node_modules/typescript/bin/tsc'), '--project', copy])
    await node([join(copy, 'scripts/build.js')])
    const { endpoint, close } = await startMoto(moto)
    onTestFinished(close)

    const gateway = (name: string) => ({ ec2_vpc_vgw: { name, vpc_id: '{{ net.vpc.id }}' } })
    const cwd = folder({
      'two.yml': play(NETWORK[0], gateway('a'), gateway('b')),
      'one.yml': play(NETWORK[0], gateway('a')),
    })
    // Each command has a home of its own, as on another machine.
    async function muster(command: string, type: string) {
      const env = { ...isolatedEnvironment(), ...QUICK, AWS_ENDPOINT_URL: endpoint }
      return eventsIn(
        await node([join(copy, 'bin/run.js'), ...command.split(' '), '--stack', 's', '--json'], { cwd, env }),
        type,
      )
    }
    const kinds = (rows) => rows.map(({ kind }) => kind)
    expect(kinds((await muster('plan two.yml', 'plan'))[0].rows)).toEqual(['VPC', 'VPN gateway', 'VPN gateway'])
    await muster('up two.yml', 'stack')
    expect((await muster('up two.yml', 'stack'))[0].resources).toHaveLength(3)
    expect(kinds(await muster('up one.yml --prune --yes', 'removed'))).toEqual(['VPN gateway'])
    expect(kinds(await muster('down --yes', 'removed'))).toEqual(['VPN gateway', 'VPC'])
  },
)
