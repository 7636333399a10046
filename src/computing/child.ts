// The commands of lookups.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'

export interface Command {
  readonly program: string
  readonly args: readonly string[]
  readonly cwd?: string
  readonly env: NodeJS.ProcessEnv
  readonly input?: string
}

export interface Ended {
  readonly status: number | null
  readonly signal: string | null
  readonly stdout: Uint8Array
  readonly stderr: string
  /** Why it could not be started, or was stopped. */
  readonly trouble: string | undefined
}

const MOST_OUTPUT = 256 * 2 ** 20
const GRACE_MS = 200

// The child keeps muster's process group, so that it can ask for a password at the terminal. So its family is looked up.
// Each is stopped first, so that it starts no other, and does not take a child's death as its cue to go on.
const END_FAMILY = `
family() { kill -STOP $1 && echo $1 && for child in $(cat /proc/$1/task/*/children || pgrep -P $1); do family $child; done; }
all=$(family $1); kill -TERM $all; kill -CONT $all; echo $all`

export function startChild({ program, args, cwd, env, input }: Command) {
  const child = spawn(program, args, { cwd, env, stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'] })
  let trouble: string | undefined
  let size = 0
  const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = []
    stream?.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size <= MOST_OUTPUT) chunks.push(chunk)
      else if (!trouble) {
        trouble = `it printed more than ${MOST_OUTPUT / 2 ** 20} MiB`
        void stop(child)
      }
    })
    return chunks
  })
  child.stdin?.on('error', () => {}).end(input)
  child.on('error', (error) => {
    trouble = error.message
  })
  const ended = new Promise<Ended>((resolve) =>
    child.on('close', (status, signal) =>
      resolve({ status, signal, trouble, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    ),
  )
  return { ended, stop: () => stop(child) }
}

/** The child and its descendants get SIGTERM, then SIGKILL. */
async function stop(child: ChildProcess): Promise<void> {
  if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) {
    const family = spawnSync('/bin/sh', ['-c', END_FAMILY, 'sh', String(child.pid)], { encoding: 'utf8' }).stdout
    await sleep(GRACE_MS)
    spawnSync('/bin/sh', ['-c', 'kill -KILL $1', 'sh', family])
  }
  child.stdout?.destroy()
  child.stderr?.destroy()
}
