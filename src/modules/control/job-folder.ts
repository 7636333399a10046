import type { Completed, Shell } from '../../connection/connection.ts'
import { hostPath, type Script, sh } from '../../connection/script.ts'
import { MusterError, TaskFailure } from '../../core/errors.ts'
import { resolve } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { toText } from '../../python/text.ts'
import { failureOf } from '../sdk/host.ts'

/** Where a detached command keeps its output on the host, so that even a later run can ask for it. */
export function jobFolder(scope: Scope, id: string): string {
  if (!/^\w[\w.]*$/.test(id)) throw new MusterError(`"${id}" is not a job id`, { hint: 'Give RESULT.ansible_job_id.' })
  return `${toText(resolve(scope.get('ansible_async_dir') ?? '~/.ansible_async', scope))}/${id}`
}

export const overdue = (seconds: number | string) =>
  new TaskFailure(`async task did not complete within the requested time - ${seconds}s`)

/** Starts a script that outlives the connection, and that is killed with its children after `seconds`. */
export function detach(script: Script, stdin: string, folder: string, seconds: number): Script {
  const supervisor = sh`d=$1
    (. "$d/script") <"$d/stdin" >"$d/stdout" 2>"$d/stderr" & job=$!
    rm -f "$d/supervisor"
    (sleep ${seconds} & trap 'kill $!; exit' TERM; wait; echo ${seconds} >"$d/overdue"; kill -9 -$$ || kill -9 $job) & timer=$!
    wait $job; echo $? >"$d/status.new"; kill $timer
    rm -f "$d/script" "$d/stdin"; mv "$d/status.new" "$d/status"`
  return sh`d=${hostPath(folder)}
    (umask 077 && mkdir -p "$d" && printf %s ${script.text} >"$d/script" && printf %s ${stdin} >"$d/stdin" &&
      printf %s ${supervisor.text} >"$d/supervisor") || exit
    trap '' HUP
    $(command -v setsid) sh "$d/supervisor" "$d" </dev/null >/dev/null 2>&1 &
    while [ -e "$d/supervisor" ] && kill -0 $! 2>/dev/null; do sleep 0.01 2>/dev/null; done`
}

/** How a detached script ended. Throws if its time ran out. */
export async function jobStatus(shell: Shell, folder: string): Promise<Completed | 'running' | 'unknown'> {
  const answer = await shell.run(sh`cd ${hostPath(folder)} 2>/dev/null || { echo unknown; exit; }
    if [ -e overdue ]; then printf 'overdue '; cat overdue
    elif [ -e status ]; then cat status stdout && cat stderr >&2
    else echo running; fi`)
  if (answer.status !== 0) throw failureOf(answer)
  const lineEnd = answer.stdout.indexOf('\n')
  const [state = '', seconds = ''] = answer.stdout.toString('utf8', 0, lineEnd).split(' ')
  if (state === 'overdue') throw overdue(seconds)
  if (state === 'running' || state === 'unknown') return state
  return { status: Number(state), stdout: answer.stdout.subarray(lineEnd + 1), stderr: answer.stderr }
}

export const removeJob = (shell: Shell, folder: string) => shell.run(sh`rm -rf -- ${hostPath(folder)}`)
