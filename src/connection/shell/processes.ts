import { setTimeout as sleep } from 'node:timers/promises'
import type { Shell } from '../connection.ts'
import { sh } from '../script.ts'

export interface Process {
  readonly pid: number
  readonly name: string
  readonly parent: number
  readonly group: number
  /** In clock ticks since boot, where the host says. */
  readonly started: number | undefined
}

/** One a round. A process gets TERM only once, so that its clean-up is not disturbed. */
const SIGNALS = ['TERM', 'TERM', 'KILL', 'KILL', 'KILL']
const PAUSE_MS = 100

/** Reads lines of /proc/PID/stat, or of `ps` where there is no /proc. Zombies are left out. */
function parseProcesses(text: string): Process[] {
  return text.split('\n').flatMap((line): Process[] => {
    const [, id, title = '', rest = ''] = /^(\d+) \((.*)\) (.*)$/.exec(line) ?? []
    const stat = rest.split(' ')
    const [pid, state, parent, group, name = ''] = id ? [id, ...stat.slice(0, 3), title] : line.trim().split(/\s+/)
    if (!state || state.startsWith('Z') || !Number(pid)) return []
    const started = id ? Number(stat[19]) : undefined
    return [{ pid: Number(pid), name, parent: Number(parent), group: Number(group), started }]
  })
}

async function listProcesses(shell: Shell): Promise<Process[]> {
  const { stdout } = await shell.run(sh`if [ -r /proc/self/stat ]; then cat /proc/[0-9]*/stat
    else ps -A -o pid= -o stat= -o ppid= -o pgid= -o comm=; fi`)
  return parseProcesses(stdout.toString())
}

/** The processes that match, and all their descendants. */
function families(processes: readonly Process[], isRoot: (process: Process) => boolean): Process[] {
  const found = new Set(processes.filter(isRoot))
  for (const { pid } of found) for (const each of processes) if (each.parent === pid) found.add(each)
  return [...found]
}

const startedAfter = (a: Process, b: Process) =>
  a.started !== undefined && b.started !== undefined && (a.started - b.started || a.pid - b.pid) > 0

/** Ends a shell, the command that it is running and that command's children. What earlier commands left, lives. */
export async function killShell(aside: Shell, shellPid: number): Promise<void> {
  let processes = await listProcesses(aside)
  const shell = processes.find(({ pid }) => pid === shellPid)
  if (!shell) return
  // Between two commands the shell has no child, and then only what starts from now on can be a command's.
  const mark =
    processes.find(({ parent }) => parent === shellPid) ?? processes.reduce((a, b) => (startedAfter(b, a) ? b : a))
  const signalled = new Set<number>()
  for (const signal of SIGNALS) {
    const inGroup = new Set(processes.filter(({ group }) => group === shell.group).map(({ pid }) => pid))
    const isOrphan = (each: Process) => inGroup.has(each.pid) && !inGroup.has(each.parent) && startedAfter(each, mark)
    const victims = families(
      processes,
      (each) => each.pid === shellPid || signalled.has(each.pid) || isOrphan(each),
    ).map(({ pid }) => pid)
    if (victims.length === 0) return
    const targets = signal === 'KILL' ? victims : victims.filter((pid) => !signalled.has(pid))
    for (const pid of victims) signalled.add(pid)
    // All are stopped first, so that none sees another's death as the end of its input and carries on.
    const others = targets.filter((pid) => pid !== shellPid)
    const first = targets.includes(shellPid) && sh`kill -s KILL ${shellPid};`
    await aside.run(sh`${first} for signal in STOP ${signal} CONT; do kill -s $signal ${others}; done`)
    await sleep(PAUSE_MS)
    processes = await listProcesses(aside)
  }
}

/** Ends the relays of a finished command (see `relayed`). Its children have lost their parent, so they are not found. */
export async function killRelays(aside: Shell, shellPid: number, stillWanted: () => boolean): Promise<void> {
  const processes = families(await listProcesses(aside), ({ parent }) => parent === shellPid)
  const relays = processes.filter(({ name }) => /(^|\/)cat$/.test(name))
  if (stillWanted()) await aside.run(sh`kill ${relays.map(({ pid }) => pid)}`)
}
