import { execFile } from 'node:child_process'
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { folder, isolatedEnvironment, muster } from '../../support/cli.ts'
import type { System } from '../../support/hosts/debian-root.ts'
import { startHosts, type TestHost } from '../../support/hosts.ts'
import { CASE_FOLDER, type Case } from './case.ts'
import { normalise } from './normalise.ts'

const ANSIBLE = process.env.ANSIBLE_PLAYBOOK ?? 'ansible-playbook'

async function ansible(args: string[], cwd: string, more = {}) {
  const env = { ...isolatedEnvironment(), ...more, ANSIBLE_PIPELINING: 'true', ANSIBLE_SSH_CONTROL_PATH_DIR: folder() }
  const running = promisify(execFile)(ANSIBLE, args, { cwd, env, maxBuffer: 1 << 28 })
  running.child.stdin.end()
  const { stdout, stderr, code } = await running.catch((error) => error)
  if (code === 'ENOENT') throw new Error(`${ANSIBLE} was not found. Set ANSIBLE_PLAYBOOK to its path.`)
  return stdout + stderr
}

const ansibleVersion = async () => (await ansible(['--version'], folder())).split('\n')[0]

const RUNNERS = {
  ansible,
  muster: async (args: string[], cwd: string, env = {}) => (await muster(['run', ...args], { cwd, env })).output,
}

const SNAPSHOT = String.raw`
while read -r root; do
  [ -e "$root" ] || [ -h "$root" ] || continue
  find "$root" -name .git -prune -o -printf '%p\0%y %m %u:%g\0%l\0' \
    \( -type f -size -4097c -exec base64 -w0 {} \; -printf '\0\0' \
    -o -type f -printf '\0' -exec sha1sum -z {} \; -o -printf '\0\0' \)
done`

function contentOf(encoded: string) {
  const bytes = Buffer.from(encoded, 'base64')
  return Buffer.from(bytes.toString()).equals(bytes) ? { text: bytes.toString() } : { base64: encoded }
}

async function snapshot(host: TestHost, roots: string[]) {
  const fields = (await host.run(SNAPSHOT, `${roots.join('\n')}\n`)).split('\0')
  const files = []
  while (fields.length > 1) {
    const [path, is, target, content, sum] = fields.splice(0, 5)
    const details = is.startsWith('f') ? (sum ? { sha1: sum.slice(0, 40) } : contentOf(content)) : target && { target }
    files.push([path, { is, ...details }])
  }
  return Object.fromEntries(files)
}

function projectFor(each: Case, vars = {}) {
  const project = folder({ 'case.yml': each.playbook, 'vars.json': JSON.stringify(vars) })
  for (const name of ['files', 'templates'].filter((name) => existsSync(join(each.familyFolder, name)))) {
    cpSync(join(each.familyFolder, name), join(project, name), { recursive: true, verbatimSymlinks: true })
  }
  return project
}

/** Runs a case on a new host, and gives its results by task name and the files that it left. */
export async function runCase(each: Case, tool: keyof typeof RUNNERS, system?: System) {
  const support = each.supportFile ? await import(each.supportFile) : {}
  const options = { ...each.host, ...(typeof support.host === 'function' ? await support.host(system) : support.host) }
  const fleet = await startHosts(1, { system, ...options, python: tool === 'ansible' || (options.python ?? false) })
  const [host] = fleet.hosts
  let prepared: { vars?: Record<string, unknown>; env?: Record<string, string>; stop?: () => unknown } | undefined
  try {
    await host.run(`mkdir -p ${CASE_FOLDER}`)
    // Debian 13 gives a login the umask 002, and the records are of one with 022.
    if (system) await host.run('sed -i /pam_umask/d /etc/pam.d/common-session*')
    prepared = await support.prepare?.(host)
    const project = projectFor(each, prepared?.vars)
    const output = await RUNNERS[tool](['-i', fleet.inventory, '-e', '@vars.json', 'case.yml'], project, prepared?.env)
    const saved = join(project, 'results.json')
    if (!existsSync(saved)) throw new Error(`${tool} did not finish ${each.name}:\n${output.slice(-4000)}`)
    const results = JSON.parse(readFileSync(saved, 'utf8')).map((result, index) => [each.runNames[index], result])
    const outcome = { results: Object.fromEntries(results), files: await snapshot(host, each.watch) }
    return normalise(outcome, each.volatile, { ...prepared?.vars, playbook_dir: project, ansible_host: host.address })
  } finally {
    await prepared?.stop?.()
    await fleet.stop()
  }
}

/** One line for each result and file, so that a new recording reads well as a diff. */
export async function recordCase(each: Case, system?: System) {
  const { results, files } = await runCase(each, 'ansible', system)
  const rows = (entries) =>
    Object.entries(entries).map((entry) => `    ${entry.map((part) => JSON.stringify(part)).join(': ')}`)
  const section = (name, entries) => `  "${name}": {\n${rows(entries).join(',\n')}\n  }`
  const head = [`  "by": ${JSON.stringify(await ansibleVersion())}`, `  "fingerprint": "${each.fingerprint}"`]
  writeFileSync(
    each.recordFile(system),
    `{\n${[...head, section('results', results), section('files', files)].join(',\n')}\n}\n`,
  )
}
