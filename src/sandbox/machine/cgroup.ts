// systemd needs a control group of its own. Each machine's is a new one, inside that of the sandbox.
import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmdirSync } from 'node:fs'
import { join } from 'node:path'

export function newCgroupPath(): string {
  const mounted = /^\S+ (\S+) cgroup2 /m.exec(readFileSync('/proc/mounts', 'utf8'))?.[1]
  const own = /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1]
  if (!mounted || !own) throw new Error('this computer has no cgroup v2')
  return join(mounted, own, `muster-sandbox-${randomUUID()}`)
}

/** Throws the reason if machines cannot have one. */
export function requireCgroups(): void {
  const trial = newCgroupPath()
  try {
    mkdirSync(trial)
  } catch (cause) {
    throw new Error('this user may not make a cgroup here', { cause })
  }
  const canKill = existsSync(join(trial, 'cgroup.kill'))
  rmdirSync(trial)
  if (!canKill) throw new Error('Linux is older than 5.14')
}

/**
 * Runs its arguments, and removes $CGROUP after them. systemd does not end when its stdin does, so descriptor 3 is
 * the lifeline: it closes when the sandbox ends, however that happens. The machine sees only the inner group.
 */
export const WITH_CGROUP = `
mkdir "$CGROUP" "$CGROUP/machine" || exit
(read -r _ <&3; echo 1 > "$CGROUP/cgroup.kill") > /dev/null 2>&1 < /dev/null &
"$@" 3<&-
kill $! 2> /dev/null
for attempt in 1 2 3 4 5; do find "$CGROUP" -depth -type d -exec rmdir {} + && break; sleep 0.1; done
`
