import { spawn } from 'node:child_process'
import { generateKeyPairSync } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import sshpk from 'sshpk'
import { BIN, folder, isolatedEnvironment, muster, type Options, startMuster } from './cli.ts'
import { ec2ForTest, IMAGE, instancesOf, ONE_INSTANCE, tagged, tagsOf } from './ec2.ts'
import { playOf } from './local-play.ts'

/** Short waits and no rate limit. A sandbox's `lag` fault must stay below `MUSTER_EC2_LAG`. */
export const QUICK = { MUSTER_EC2_LAG: '0.3', MUSTER_EC2_RATES: '*=10000/10000' }

export function publicKey(type: 'ed25519' | 'rsa' = 'ed25519') {
  const pair = type === 'rsa' ? generateKeyPairSync('rsa', { modulusLength: 2048 }) : generateKeyPairSync('ed25519')
  return sshpk.parseKey(pair.publicKey.export({ type: 'spki', format: 'pem' }), 'pem').toString('ssh')
}

/** A playbook of one play on the controller. JSON is YAML, so tasks are given as data. */
export const play = (...tasks: object[]) => JSON.stringify([playOf('localhost', tasks)], null, 1)

export const launch = (name: string, more: object = {}, keywords: object = {}) => ({
  ec2_instance: { name, image_id: IMAGE, instance_type: 't3.micro', ...more },
  ...keywords,
})

export const check = (...that: string[]) => ({ assert: { that } })

/** A folder of files, a home and an EC2 of its own, which last for the current test. */
export async function project(
  files: Record<string, string> = {},
  settings?: Parameters<typeof ec2ForTest>[0],
  more = {},
) {
  const ec2 = await ec2ForTest(settings)
  const [cwd, home] = [folder(files), folder()]
  const options = (given: Options = {}) => ({
    cwd,
    ...given,
    env: { ...ec2.env, ...QUICK, HOME: home, ...more, ...given.env },
  })
  const words = (command: string | string[]) => (typeof command === 'string' ? command.split(' ') : command)
  const run = (command: string | string[], given?: Options) => muster(words(command), options(given))
  const describe = () => instancesOf(ec2.client)
  const live = async () => (await describe()).filter(({ State }) => !/terminated|shutting/.test(State.Name))
  const stateHome = join(home, '.local/state/muster')

  return {
    ec2,
    cwd,
    stateHome,
    run,
    start: (command: string, given?: Options) => startMuster(words(command), options(given)),
    /** Runs at a terminal, and types the answer to each question that holds `cue`. */
    async answering(answer: string, command: string, cue = '[y/N]') {
      const env = { ...isolatedEnvironment(), ...options().env }
      const terminal = spawn('script', ['-qec', `'${process.execPath}' '${BIN}' ${command}`, '/dev/null'], { cwd, env })
      let [output, questions] = ['', 0]
      terminal.stdout.on('data', (text) => {
        output += text
        for (; questions < output.split(cue).length - 1; questions++) terminal.stdin.write(`${answer}\n`)
      })
      const [exit] = await once(terminal, 'close')
      return { exit, output, questions }
    },
    /** Fails the test, with the output, unless the command exits 0. */
    async ok(command: string | string[], given?: Options) {
      const finished = await run(command, given)
      if (finished.exit !== 0) throw new Error(`muster ${command} exited ${finished.exit}:\n${finished.output}`)
      return finished
    },
    write: (name: string, text: string) => writeFileSync(join(cwd, name), text),
    live,
    ids: async () => (await live()).map(({ InstanceId }) => InstanceId).sort(),
    names: async () => (await live()).map((instance) => tagsOf(instance).Name).sort(),
    named: async (name: string) => (await live()).find((instance) => tagsOf(instance).Name === name),
    stateFiles: () => readdirSync(stateHome, { recursive: true, withFileTypes: true }).filter((each) => each.isFile()),
    /** An instance that muster did not launch. */
    async bystander(tags: Record<string, string>, more: object = {}) {
      const input = {
        ...ONE_INSTANCE,
        ...tagged('instance', tags),
        ...more,
      }
      return (await ec2.client.runInstances(input)).Instances[0].InstanceId
    },
  }
}

/** Every call that is not a read, by action. */
export const writes = (calls: Record<string, number>) =>
  Object.fromEntries(Object.entries(calls).filter(([action]) => !/^(Describe|Get|List)/.test(action)))

/** A task, and what must hold of its result, `r`. */
export const step = (task: object, ...that: string[]) => [{ ...task, register: 'r' }, check(...that)]

/** A task that must fail with these words. */
export const refused = (task: object, words: string) =>
  step({ ...task, ignore_errors: true }, 'r is failed', `${JSON.stringify(words)} in r.msg`)

/** A stack file named `s` that logs in to nothing, unless `more` says so. */
export const stackFile = (instances: object, more: object = {}) =>
  JSON.stringify({ stack: 's', ssh_from: '10.0.0.0/8', wait: false, instances, ...more }, null, 1)

/** The events of that type in the output of `--json`. */
export const eventsIn = ({ stdout }: { stdout: string }, type: string) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter((event) => event.type === type)
