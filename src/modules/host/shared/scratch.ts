import { hostPath, sh } from '../../../connection/script.ts'
import type { Host } from '../../sdk/host.ts'
import { literalPath } from './path-script.ts'

// /tmp is often held in memory, and what goes here may be large.
const ROOMY_FOLDER = sh`"\${TMPDIR:-$([ -w /var/tmp ] && echo /var/tmp || echo /tmp)}"`

const SECONDS_TO_CLEAN_UP = 30

/** Lends a private folder on the host, and removes it however the work ends. */
export async function withScratch<T>(host: Host, work: (folder: string) => Promise<T>, parent?: string): Promise<T> {
  const made = await host.output(sh`parent=${parent ? hostPath(parent) : ROOMY_FOLDER}
case $parent in /*) ;; *) parent=$PWD/$parent;; esac; exec mktemp -d "\${parent%/}/.muster-XXXXXXXXXX"`)
  const folder = literalPath(made.slice(0, -1))
  try {
    return await work(made.slice(0, -1))
  } finally {
    // Not on the task's own shell, which refuses all work after a time-out or an interrupt.
    const { connection, become } = host.link
    const remove = sh`rm -rf -- ${folder} 2>/dev/null || { chmod -R u+rwX ${folder}; rm -rf -- ${folder}; }`
    await connection
      .shell(become)
      .run(remove, { signal: AbortSignal.timeout(SECONDS_TO_CLEAN_UP * 1000) })
      .catch(() => host.warn(`the temporary folder ${made.trim()} could not be removed`))
  }
}
