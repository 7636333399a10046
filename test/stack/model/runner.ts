import { type ChildProcess, fork } from 'node:child_process'
import { createInterface } from 'node:readline'
import { isolatedEnvironment } from '../../support/cli.ts'

/** muster in a process of its own, which lasts until it is killed. */
export function warmMuster() {
  let child: ChildProcess | undefined
  let current: { events: object[]; finish(exit: number | null): void }

  function start() {
    const started = fork(new URL('warm-muster.cjs', import.meta.url), {
      env: isolatedEnvironment(),
      execArgv: [],
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    })
    let stderr = ''
    started.stderr.on('data', (text) => {
      stderr = (stderr + text).slice(-2000)
    })
    createInterface(started.stdout).on('line', (line) => {
      // A kill may cut the last line short.
      if (started.killed && !line.endsWith('}')) return
      const event = JSON.parse(line)
      if (event.type !== 'exit') current.events.push(event)
      else if (!started.killed) current.finish(event.exit)
    })
    started.on('close', (code, signal) => {
      child = undefined
      if (!started.killed) current.events.push({ type: 'crash', code, signal, stderr })
      current.finish(null)
    })
    return started
  }

  return {
    /** Gives the exit code, which is null after a kill, and the `--json` events. */
    run(args: string[], cwd: string, env: object) {
      child ??= start()
      return new Promise<{ exit: number | null; events }>((resolve) => {
        const events = []
        current = { events, finish: (exit) => resolve({ exit, events }) }
        child.send({ args: [...args, '--json'], cwd, env })
      })
    },
    kill: () => child?.kill('SIGKILL'),
    interrupt: () => child && process.kill(child.pid, 'SIGINT'),
  }
}
