// A throwaway overlay in its own user, mount, PID, UTS, IPC and network namespaces.
import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process'
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { bootScript, homeToHide, raiseLoopback } from './boot-script.ts'
import { newCgroupPath, WITH_CGROUP } from './cgroup.ts'
import { APART, type Ground } from './ground.ts'
import { keepAwake } from './keep-awake.ts'

export interface Namespaces {
  /** Starts one of the machine's programs as its root. */
  enter(command: readonly string[]): ChildProcessWithoutNullStreams
  /** Arguments for `nsenter` that put a program of the real machine on the machine's network. */
  networkArguments(): string[]
  /** Of process 1, as the real machine numbers it. */
  readonly pid: string
  /** Lets process 1 become systemd, if the namespaces were made for that. */
  startSystemd(): void
  /** Ends every program that is not systemd's, and keeps the disk. */
  endPrograms(): Promise<void>
  destroy(): Promise<void>
}

const UNSHARE = ['--mount', '--pid', '--fork', '--kill-child']
// The network comes second, because its files in /sys go to whoever is root when it is made.
const AS_ONE_USER = ['--user', '--map-root-user', 'unshare', '--uts', '--net', '--ipc']

export async function createNamespaces({ image, kind, above }: Ground, withSystemd: boolean): Promise<Namespaces> {
  const flags = kind === 'full' ? UNSHARE : [...AS_ONE_USER, ...UNSHARE]
  const boot = above('unshare', ...flags, 'sh', '-ec', bootScript(image, kind, withSystemd))
  const cgroup = withSystemd ? newCgroupPath() : undefined
  const [program, args] = cgroup ? ['sh', ['-c', WITH_CGROUP, 'sh', ...boot.flat()]] : boot
  const keeper = spawn(program, args, {
    ...APART,
    env: { ...APART.env, HIDDEN: homeToHide(image), CGROUP: cgroup },
    cwd: image.folder,
    stdio: cgroup ? ['pipe', 'pipe', 'pipe', 'pipe'] : 'pipe',
  }) as ChildProcessWithoutNullStreams
  const lifeline = keeper.stdio[3]?.on('error', () => {})
  let complaints = ''
  let alive = true
  keeper.stdin.on('error', () => {})
  keeper.stderr.on('data', (text) => (complaints = (complaints + text).slice(-2000)))
  keeper.on('error', (error) => (complaints = error.message)).on('exit', () => (alive = false))
  const ended = new Promise((resolve) => keeper.once('close', resolve))

  const lines = createInterface(keeper.stdout)[Symbol.asyncIterator]()
  async function nextLine(): Promise<string> {
    const line = await lines.next()
    if (!line.done) return line.value
    await ended
    throw new Error(complaints.trim())
  }
  async function destroy() {
    keeper.stdin.destroy()
    lifeline?.destroy()
    keeper.stdout.resume()
    await ended
  }

  const pid = await nextLine()
  try {
    if (kind === 'full') await finishFromOutside(pid)
    keeper.stdin.write('\n')
    await nextLine()
  } catch (error) {
    await destroy()
    throw error
  }

  function target(...namespaces: string[]): string[] {
    // Once it has ended, its process id may be another's.
    if (!alive) throw new Error('the machine has halted')
    return ['--target', pid, '--user', ...(kind === 'full' ? [] : ['--preserve-credentials']), ...namespaces]
  }

  const all = ['--mount', '--pid', '--uts', '--net', '--ipc', ...(cgroup ? ['--cgroup'] : [])]
  return {
    pid,
    enter: (command) => keepAwake(spawn('nsenter', [...target(...all), ...command], APART)),
    networkArguments: () => target('--net'),
    startSystemd: () => void keeper.stdin.write('\n'),
    async endPrograms() {
      while (alive && killNeighbours(pid, cgroup) > 0) await sleep(10)
    },
    destroy,
  }
}

// Root could mount the real cgroups from a cgroup namespace, and they would be its own to write.
const FINISH = `
nsenter --target "$1" --user sh -c 'echo 0 > /proc/sys/user/max_cgroup_namespaces'
nsenter --target "$1" --net unshare --mount sh -ec '${raiseLoopback('/mnt')}'
`

async function finishFromOutside(pid: string): Promise<void> {
  for (const map of ['uid_map', 'gid_map']) writeFileSync(`/proc/${pid}/${map}`, '0 0 65536')
  await promisify(execFile)('sh', ['-ec', FINISH, 'sh', pid], { env: APART.env })
}

function pidNamespaceOf(pid: string): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/ns/pid`)
  } catch {
    return undefined
  }
}

function isInCgroup(pid: string, cgroup: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/cgroup`, 'utf8').includes(basename(cgroup))
  } catch {
    return false
  }
}

/** Kills the other processes of a PID namespace, but for those in `spared`, and says how many there were. */
function killNeighbours(init: string, spared: string | undefined): number {
  const namespace = pidNamespaceOf(init)
  if (!namespace) return 0
  const pids = readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && pid !== init && pidNamespaceOf(pid) === namespace)
    .filter((pid) => !spared || !isInCgroup(pid, spared))
  for (const pid of pids) {
    try {
      process.kill(Number(pid), 'SIGKILL')
    } catch {
      // It ended by itself.
    }
  }
  return pids.length
}
