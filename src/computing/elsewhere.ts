// Work that cannot call `heed` is done by another thread, while this one does.
import type { Command, Ended } from './child.ts'
import { heed, listeningThread } from './heed.ts'
import { Thread } from './thread.ts'
import type { Jobs } from './thread-main.ts'

type Computation = Exclude<keyof Jobs, 'listen' | 'runChild' | 'stopChild'>

let computer: Thread | undefined

function heedAtOnce(): void {
  listeningThread()
  heed()
}

export function computeElsewhere<Job extends Computation>(job: Job, ...args: Parameters<Jobs[Job]>) {
  computer ??= new Thread()
  heedAtOnce()
  try {
    return computer.call(job, args, heedAtOnce)
  } catch (error) {
    computer.end()
    computer = undefined
    throw error
  }
}

/** Like `spawnSync`, but a signal or the task's time limit ends the command. */
export function runCommand(command: Command): Ended {
  const thread = listeningThread()
  heed()
  try {
    const ended = thread.call('runChild', [command], heedAtOnce)
    // Ctrl-C reaches the command too, and its death is then no failure of the task.
    listeningThread()
    return ended
  } catch (error) {
    thread.call('stopChild', [])
    throw error
  }
}
