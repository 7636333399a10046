// A sandbox of the test's own, driven through the command line as the current user or as an ordinary one.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { isolatedEnvironment, ROOT, writeFiles } from './cli.ts'
import { QUICK } from './stack.ts'
import { outputOf } from './tools/cache.ts'
import { Unavailable, unlessUnavailable } from './tools.ts'

export type Who = 'root' | 'an ordinary user'

const NOBODY = '65534'
const amRoot = process.getuid?.() === 0
export const ME: Who = amRoot ? 'root' : 'an ordinary user'

/** The command that runs `command` as that user. */
export const runAs = (who: Who, command: string[]) =>
  who === ME ? command : ['setpriv', '--reuid', NOBODY, '--regid', NOBODY, '--clear-groups', ...command]

/** For `describe.skipIf(!(await canRunSandbox()))`. It asks the system, so that a bug in muster is never a skip. */
export async function canRunSandbox(who = ME) {
  const able = await unlessUnavailable(`sandbox machines started by ${who}`, async () => {
    if (who === 'root' && !amRoot) throw new Unavailable('the tests are not run by root')
    const [program, ...args] = runAs(who, ['unshare', '-Urpf', '--mount-proc', process.execPath, '--version'])
    return outputOf(program, args)
  })
  return able !== undefined
}

/** A home for that user, with the given files and a state folder, and a way to run programs in it, through `prefix`. */
export function homeOf(who: Who, files: Record<string, string> = {}, prefix: string[] = []) {
  const home = writeFiles(mkdtempSync(join(tmpdir(), 'muster-home-')), files)
  // The checkout may lie where another user cannot read it.
  const root = who === ME ? ROOT : join(home, 'muster')
  if (who !== ME) {
    for (const name of ['bin', 'dist', 'templates', 'package.json']) {
      cpSync(join(ROOT, name), join(root, name), { recursive: true })
    }
    execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, home])
  }
  const env = { ...isolatedEnvironment(), ...QUICK, HOME: home, XDG_STATE_HOME: join(home, 'state') }

  async function run(command: string[], moreEnv: Record<string, string> = {}) {
    const [program, ...args] = [...prefix, ...runAs(who, command)]
    const child = spawn(program, args, { cwd: home, env: { ...env, ...moreEnv }, stdio: ['ignore', 'pipe', 'pipe'] })
    const [stdout, stderr, [exit]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
    return { exit, stdout, stderr, output: stdout + stderr }
  }
  const muster = (args: string[], moreEnv?: Record<string, string>) =>
    run([process.execPath, join(root, 'bin/run.js'), ...args], moreEnv)

  return {
    home,
    root,
    env,
    run,
    muster,
    sandboxFolder: join(env.XDG_STATE_HOME, 'muster/sandbox'),
    /** Fails the test, with the output, unless the command exits 0. */
    async ok(args: string[], moreEnv?: Record<string, string>) {
      const finished = await muster(args, moreEnv)
      if (finished.exit !== 0) throw new Error(`muster ${args.join(' ')} exited ${finished.exit}:\n${finished.output}`)
      return finished
    },
    status: async () => JSON.parse((await muster(['sandbox', 'status', '--json'])).stdout),
    /** Stops the sandbox, if there is one, and removes the home. */
    async remove() {
      await muster(['sandbox', 'stop'])
      rmSync(home, { recursive: true, force: true })
    },
  }
}

export type Home = ReturnType<typeof homeOf>

/** `homeOf`, for the current test. `muster(['up', '--sandbox', ...])` starts its sandbox. */
export function sandboxForTest(files: Record<string, string> = {}, who = ME, prefix: string[] = []) {
  const home = homeOf(who, files, prefix)
  onTestFinished(home.remove)
  return home
}

/** Whether root's machines can have systemd. It too asks the system. */
export async function canRunSystemd() {
  const able = await unlessUnavailable('sandbox machines with systemd', async () => {
    if (!amRoot || !existsSync('/usr/lib/systemd/systemd')) throw new Unavailable('they need root, and systemd')
    return ownCgroup()
  })
  return able !== undefined && canRunSandbox()
}

export function ownCgroup() {
  const mounted = /^\S+ (\S+) cgroup2 /m.exec(readFileSync('/proc/mounts', 'utf8'))?.[1]
  if (!mounted) throw new Unavailable('they need cgroup v2')
  return join(mounted, /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))[1])
}

function statOf(pid: number) {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ')
    return { state, parent: Number(parent) }
  } catch {
    return undefined
  }
}

/** A process that has ended and waits to be reaped is not running. */
export const isRunning = (pid: number) => (statOf(pid)?.state ?? 'Z') !== 'Z'

/** A process and all below it. */
export function familyOf(pid: number): number[] {
  const parents = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((each) => [each, statOf(each)?.parent])
  const below = (pid: number) => [
    pid,
    ...parents.filter(([, parent]) => parent === pid).flatMap(([child]) => below(child)),
  ]
  return below(pid)
}
