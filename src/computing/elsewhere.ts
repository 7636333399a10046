// Work that cannot call `heed` is done by another thread, while this one does.

import pLimit from 'p-limit'
import { unlessAborted } from '../core/abort.ts'
import type { Command, Ended } from './child.ts'
import { startChild } from './child.ts'
import { giveUpGuess } from './guess.ts'
import { heed, listeningThread } from './heed.ts'
import { Thread } from './thread.ts'
import type { Jobs } from './thread-main.ts'
import { awaitOrBlock } from './waits.ts'

type Computation = Exclude<keyof Jobs, 'listen' | 'runChild' | 'stopChild'>

let computer: Thread | undefined

function heedAtOnce(): void {
  listeningThread()
  heed()
}

export function computeElsewhere<Job extends Computation>(job: Job, ...args: Parameters<Jobs[Job]>) {
  giveUpGuess()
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

/** So that a thousand hosts do not start a thousand processes. */
const fewAtOnce = pLimit(32)

/** Other hosts go on meanwhile, where that can be. A signal or the task's time limit ends the command. */
export const runCommand = (command: Command): Ended =>
  awaitOrBlock(
    JSON.stringify([command.program, command.args, command.cwd, command.input]),
    (signal) => awaitCommand(command, signal),
    () => blockOnCommand(command),
  )

async function awaitCommand(command: Command, signal: AbortSignal | undefined): Promise<Ended> {
  let child: ReturnType<typeof startChild> | undefined
  const ending = fewAtOnce(() => {
    signal?.throwIfAborted()
    child = startChild(command)
    return child.ended
  })
  return unlessAborted(ending, signal).catch(async (reason) => {
    await child?.stop()
    throw reason
  })
}

function blockOnCommand(command: Command): Ended {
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
