// Runs one conformance playbook in a scratch copy, with muster or with Ansible, and notes what a user would see.
import { spawn } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const CASES = fileURLToPath(new URL('playbooks', import.meta.url))
export const caseNames = () => readdirSync(CASES).sort()

function argumentsOf(folder) {
  const inventories = readdirSync(folder).filter((name) => name.startsWith('inventory.'))
  const text = existsSync(join(folder, 'args')) ? readFileSync(join(folder, 'args'), 'utf8') : ''
  const words = [...text.matchAll(/'([^']*)'|(\S+)/g)].map(([, quoted, bare]) => quoted ?? bare)
  return ['playbook.yml', ...inventories.sort().flatMap((name) => ['-i', name]), ...words]
}

/** The PLAY RECAP's counters by host. */
export function recap(stdout) {
  const rows = stdout.slice(stdout.lastIndexOf('PLAY RECAP')).matchAll(/^(\S+)\s+:((?:\s+\w+=\d+){7})/gm)
  const counters = (text) => [...text.matchAll(/(\w+)=(\d+)/g)].map(([, name, count]) => [name, Number(count)])
  return Object.fromEntries([...rows].map(([, host, text]) => [host, Object.fromEntries(counters(text))]))
}

/** A case prints what it wants compared between `@@` marks. */
export async function observe(name, [program, ...leading], env) {
  const cwd = mkdtempSync(join(tmpdir(), 'muster-conformance-'))
  cpSync(join(CASES, name), cwd, { recursive: true })
  const child = spawn(program, [...leading, ...argumentsOf(cwd)], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] })
  const [stdout, stderr] = [child.stdout, child.stderr].map(async (stream) => (await stream.toArray()).join(''))
  const exit = await new Promise((resolve) => child.on('close', resolve))
  rmSync(cwd, { recursive: true, force: true })
  const marks = [...(await stdout).matchAll(/@@ ([\w .,:=/+-]*?) @@/g)].map(([, mark]) => mark).sort()
  return { seen: { exit, recap: recap(await stdout), marks }, output: (await stdout) + (await stderr) }
}
