// A throwaway overlay under systemd-nspawn, which keeps /proc/sys and /sys read-only and gives it its own network.
import { type StdioOptions, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { SYSTEM_PATH, Unavailable } from '../tools/cache.ts'

export interface Plan {
  name: string
  /** The topmost first; the last is the Debian root. */
  layers: string[]
  systemd: boolean
  /** Folders of the real machine by where they appear, read-only. */
  shared: Record<string, string>
}

// nspawn makes cgroups with fixed names under its own, so each container starts in a new one.
const IN_A_CGROUP = `
mkdir "$CGROUP"
sh -ec 'echo $$ > "$CGROUP/cgroup.procs"; exec "$@"' - \\
  unshare --mount --pid --fork --kill-child --mount-proc sh -ec "$SUPERVISE" - "$@" || :
for attempt in 1 2 3 4 5; do find "$CGROUP" -depth -type d -exec rmdir {} + && break; sleep 0.2; done
`

// Process 1 of a namespace around the container. All of it ends when stdin does, so it cannot outlive the tests.
// nspawn comes from the Debian root, and its status 133 asks for a reboot.
const SUPERVISE = `
mount --bind "$CGROUPS" /sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs /run
cd /run
mkdir upper work root
mount -t overlay overlay -o "lowerdir=$LAYERS,upperdir=upper,workdir=work" root
echo "$NAME" > root/etc/hostname
printf '127.0.0.1 localhost\\n127.0.1.1 %s\\n' "$NAME" > root/etc/hosts
loader=$(echo "$ROOT"/usr/lib/*-linux-gnu*/ld-linux*.so.?)
nspawn() { "$loader" --library-path "\${loader%/*}:\${loader%/*}/systemd" "$ROOT/usr/bin/systemd-nspawn" "$@"; }
trap exit TERM
(while nspawn "$@" || status=$?; [ "$status" = 133 ]; do status=; done; kill 1) &
read -r _
`

const NSPAWN = `--quiet --directory=/run/root --register=no --keep-unit --private-network --console=pipe --settings=no
  --resolv-conf=off --timezone=off --link-journal=no`.split(/\s+/)

const WITHOUT_SYSTEMD = ['--as-pid2', 'sh', '-c', ': > /run/booted; exec sleep infinity']

// A shell does the forking: nsenter stops when its child does, as all do at shutdown, and would then never reap it.
const ENTER = ['--all', '--no-fork', 'sh', '-c', '"$@"; exit', '-']

// What enters from outside must not hold the powers that reach past namespaces.
const FEWER_POWERS = ['/usr/bin/setpriv', '--bounding-set=-sys_module,-sys_time,-sys_rawio,-syslog,-mac_admin,-mknod']

function cgroupsFolder() {
  const folder = /^\S+ (\S+) cgroup2 /m.exec(readFileSync('/proc/mounts', 'utf8'))?.[1]
  if (!folder) throw new Unavailable('they need cgroup v2')
  return folder
}

function readIfThere(file: string) {
  try {
    return readFileSync(file, 'utf8')
  } catch {
    return ''
  }
}

export async function startContainer({ name, layers, systemd, shared }: Plan) {
  const CGROUPS = cgroupsFolder()
  const ownCgroup = /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1] ?? '/'
  const CGROUP = join(CGROUPS, ownCgroup, `muster-test-${randomUUID()}`)
  const binds = Object.entries(shared).map(([inside, outside]) => `--bind-ro=${outside}:${inside}`)
  const args = [...NSPAWN, `--machine=${name}`, ...binds, ...(systemd ? ['--boot'] : WITHOUT_SYSTEMD)]
  const settings = { CGROUPS, CGROUP, SUPERVISE, NAME: name, LAYERS: layers.join(':'), ROOT: layers.at(-1) }
  const env = { PATH: SYSTEM_PATH, SYSTEMD_NSPAWN_TMPFS_TMP: '0', SYSTEMD_NSPAWN_UNIFIED_HIERARCHY: '1', ...settings }
  const supervisor = spawn('sh', ['-ec', IN_A_CGROUP, '-', ...args], { env, detached: true })
  const ended = once(supervisor, 'exit')
  let log = ''
  for (const stream of [supervisor.stdout, supervisor.stderr]) stream.on('data', (text) => (log += text))

  /** The container's process 1 as the real machine numbers it, while it is up. */
  function leader() {
    const [group, sign] = systemd ? ['payload/init.scope', 'run/systemd/private'] : ['payload', 'run/booted']
    const pids = readIfThere(join(CGROUP, group, 'cgroup.procs')).split('\n')
    const pid = pids.find((pid) => pid && /^NSpid:.*\s1$/m.test(readIfThere(`/proc/${pid}/status`)))
    return pid && existsSync(`/proc/${pid}/root/${sign}`) ? pid : undefined
  }

  while (!leader()) {
    if (supervisor.exitCode !== null) throw new Error(`Test host ${name} did not start:\n${log}`)
    await sleep(20)
  }

  return {
    leader,
    /** Starts a program inside, as root. */
    enter(command: string[], stdio: StdioOptions = 'pipe') {
      const pid = leader()
      if (!pid) throw new Error(`Test host ${name} is down`)
      const env = {
        PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
        HOME: '/root',
        LANG: 'C.UTF-8',
      }
      return spawn('nsenter', ['--target', pid, ...ENTER, ...FEWER_POWERS, ...command], { env, stdio })
    },
    async stop() {
      supervisor.stdin.destroy()
      await ended
    },
  }
}

export type Container = Awaited<ReturnType<typeof startContainer>>
