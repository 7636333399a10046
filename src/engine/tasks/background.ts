import type { Completed, Shell } from '../../connection/connection.ts'
import { pollUntil } from '../../connection/poll.ts'
import { withDeadline } from '../../core/abort.ts'
import { messageOf, TaskFailure, Unreachable } from '../../core/errors.ts'
import { detach, jobFolder, jobStatus, overdue, removeJob } from '../../modules/control/job-folder.ts'
import { type Job, newJobId } from '../../modules/control/jobs.ts'
import { failureOf } from '../../modules/sdk/host.ts'
import type { ModuleResult, TaskContext } from '../../modules/sdk/module.ts'
import { numberKeyword } from '../plays/keywords.ts'
import type { Call, TaskSite } from './call.ts'

/** Runs an `async` task: to its end if it has a `poll`, and else only until it has started. */
export async function runInBackground(
  site: TaskSite,
  call: Call,
  seconds: number,
  signal: AbortSignal,
): Promise<ModuleResult> {
  const task = call.context(signal)
  const { planning } = task
  if (task.check && !planning) throw new TaskFailure('check mode and async cannot be used on the same task')
  const poll = numberKeyword('poll', site.step.poll, call.scope) ?? 15
  const id = newJobId()
  const folder = jobFolder(call.scope, id)
  const about = { ansible_job_id: id, results_file: folder, started: true }
  const job =
    call.module.detachable && !planning ? await detached(call, task, folder, seconds) : carried(call, seconds, signal)
  if (planning && job.kind === 'carried') await job.done
  if (poll <= 0) {
    task.jobs.set(id, job)
    return { fields: { ...about, changed: true, finished: false } }
  }
  const result =
    job.kind === 'carried' ? await job.done : await job.interpret(await ending(task, folder, seconds, poll))
  return { ...result, fields: { ...result.fields, ...about, finished: true } }
}

/** The module runs as ever, on a shell that leaves its script on the host and answers only when told how it ended. */
function detached({ module, args }: Call, task: TaskContext, folder: string, seconds: number): Promise<Job> {
  return new Promise((started, failedToStart) => {
    const shell: Shell = {
      async run(script, { stdin = '', environment } = {}) {
        const launch = await task.shell.run(detach(script, String(stdin), folder, seconds), {
          environment,
          foreign: true,
        })
        if (launch.status !== 0) throw failureOf(launch)
        return new Promise((ended) => {
          const interpret = (completed: Completed) => {
            ended(completed)
            return done
          }
          started({ kind: 'detached', interpret })
        })
      },
    }
    const done = module.run(args, Object.create(task, { shell: { value: shell } }))
    done.then((result) => started({ kind: 'carried', done, result }), failedToStart)
  })
}

function carried({ module, args, context }: Call, seconds: number, outer: AbortSignal): Job {
  const work = withDeadline({ seconds, signal: outer, expired: () => overdue(seconds) }, (signal) =>
    module.run(args, context(signal)),
  )
  const failure = (error: unknown) => ({
    fields: { ...(error instanceof TaskFailure && error.fields), failed: true, msg: messageOf(error) },
  })
  const job: Job = {
    kind: 'carried',
    done: work.catch(failure).then((result) => Object.assign(job, { result }).result),
  }
  return job
}

async function ending(
  { shell, signal }: TaskContext,
  folder: string,
  seconds: number,
  poll: number,
): Promise<Completed> {
  let lost: Unreachable | undefined
  const look = async () => {
    try {
      const status = await jobStatus(shell, folder)
      lost = undefined
      if (status === 'unknown') throw new TaskFailure(`the job's folder ${folder} is gone`)
      return status !== 'running' && status
    } catch (error) {
      // The command may be restarting the network or sshd.
      if (!(error instanceof Unreachable)) throw error
      lost = error
      return false
    }
  }
  const completed = await pollUntil(look, { timeoutSeconds: seconds + 1, longestSleepSeconds: poll, signal })
  if (!completed) throw lost ?? overdue(seconds)
  await removeJob(shell, folder)
  return completed
}
