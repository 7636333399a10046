import { Command, Flags } from '@oclif/core'
import { EXIT } from '../src/core/errors.ts'
import { describeSandbox } from '../src/sandbox/describe.ts'
import { FAULTS, type Fault } from '../src/sandbox/ec2/faults.ts'
import { DEFAULT_SETTINGS, type Status } from '../src/sandbox/protocol.ts'
import { INTERNET } from './flags.ts'

const client = () => import('../src/sandbox/client.ts')
const json = Flags.boolean({ summary: 'Print the status as JSON.' })
const show = (status: Status, asJson: boolean) => (asJson ? JSON.stringify(status) : describeSandbox(status))

export class SandboxStart extends Command {
  static override summary = 'Start the sandbox: a local EC2 whose instances are throwaway machines.'
  static override description = '`up --sandbox` starts it when needed. Start it yourself to choose its settings.'
  static override examples = ['<%= config.bin %> sandbox start --boot-seconds 20 --fault lag --fault throttle']
  static override flags = {
    'boot-seconds': Flags.integer({
      summary: 'How long an instance takes to answer. By default, no time.',
      min: 0,
      max: 3600,
    }),
    fault: Flags.option({
      summary: 'Behave as EC2 does on a bad day.',
      description: Object.entries(FAULTS)
        .map(([name, effect]) => `${name}: ${effect}`)
        .join('\n'),
      options: Object.keys(FAULTS) as Fault[],
      helpValue: '<name>',
      multiple: true,
    })(),
    'api-only': Flags.boolean({ summary: 'Put no machines behind the instances. This works on any system.' }),
    internet: Flags.boolean({ summary: INTERNET, exclusive: ['api-only'] }),
    'idle-seconds': Flags.integer({
      summary: `Exit after so long with no instance and no call. By default, ${DEFAULT_SETTINGS.idleSeconds}.`,
      min: 1,
    }),
    json,
  }

  async run(): Promise<void> {
    const { flags } = await this.parse(SandboxStart)
    const settings = {
      bootSeconds: flags['boot-seconds'],
      faults: flags.fault?.toSorted(),
      apiOnly: flags['api-only'],
      idleSeconds: flags['idle-seconds'],
    }
    const given = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined))
    const { ensureSandbox, openInternet } = await client()
    const status = await ensureSandbox(given)
    this.log(show(flags.internet ? await openInternet() : status, flags.json))
  }
}

export class SandboxStatus extends Command {
  static override summary = "Show the sandbox's endpoint and instances. Exits 1 if it is not running."
  static override examples = ['<%= config.bin %> sandbox status --json']
  static override flags = { json }

  async run(): Promise<void> {
    const { flags } = await this.parse(SandboxStatus)
    const { sandboxStatus } = await client()
    const status = await sandboxStatus()
    if (status) return this.log(show(status, flags.json))
    this.logToStderr('The sandbox is not running. Start it with `muster sandbox start`.')
    process.exitCode = EXIT.badInput
  }
}

export class SandboxStop extends Command {
  static override summary = 'Stop the sandbox, and discard all that is in it.'
  static override examples = ['<%= config.bin %> sandbox stop']

  async run(): Promise<void> {
    await this.parse(SandboxStop)
    const { stopSandbox } = await client()
    this.log((await stopSandbox()) ? 'The sandbox has stopped.' : 'The sandbox was not running.')
  }
}
