import type { Completed } from '../../connection/connection.ts'
import { TaskFailure } from '../../core/errors.ts'
import type { Fields } from '../../core/value.ts'
import { withoutFinalNewlines } from '../host/shared/file-text.ts'
import { defineModule, type ModuleResult } from '../sdk/module.ts'
import { oneOf, text } from '../sdk/params.ts'
import { jobFolder, jobStatus, removeJob } from './job-folder.ts'

export const asyncStatus = defineModule({
  name: 'async_status',
  summary: 'Ask how a task that was started with `async` and `poll: 0` is doing.',
  notes: [
    '`command` and `shell` are left running on the host, and outlive the run. Any other module is carried out by muster, which waits for it before it exits.',
  ],
  params: {
    jid: text().required().describe("The started task's `ansible_job_id`."),
    mode: oneOf('status', 'cleanup').default('status'),
  },

  async run({ jid, mode }, { jobs, scope, shell }) {
    const folder = jobFolder(scope, jid)
    const job = jobs.get(jid)
    const about = { ansible_job_id: jid, results_file: folder, started: true }
    const finished = ({ fields }: ModuleResult) => ({ fields: { ...fields, ...about, finished: true } })
    if (mode === 'cleanup') {
      if (job?.kind !== 'carried') await removeJob(shell, folder)
      return { fields: { ansible_job_id: jid, erased: folder } }
    }
    try {
      if (job?.kind === 'carried') return job.result ? finished(job.result) : { fields: { ...about, finished: false } }
      const status = await jobStatus(shell, folder)
      if (status === 'running') return { fields: { ...about, finished: false } }
      if (status === 'unknown') throw new TaskFailure('could not find job')
      return finished(job ? await job.interpret(status) : { fields: fromAnEarlierRun(status) })
    } catch (error) {
      if (error instanceof TaskFailure) {
        return finished({ fields: { ...error.fields, failed: true, msg: error.message } })
      }
      throw error
    }
  },
})

function fromAnEarlierRun({ status, stdout, stderr }: Completed): Fields {
  const trimmed = (bytes: Buffer) => withoutFinalNewlines(bytes.toString())
  return { changed: true, rc: status, stdout: trimmed(stdout), stderr: trimmed(stderr) }
}
