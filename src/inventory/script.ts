import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { codeOf, MusterError, messageOf } from '../core/errors.ts'
import type { Dict, Value } from '../core/value.ts'
import { parseJson } from '../python/json.ts'
import { toText } from '../python/text.ts'
import { variablesFrom } from '../yaml/variables.ts'
import type { Statement } from './statement.ts'

const OUTPUT_LIMIT = 256 * 2 ** 20

/** Runs a dynamic inventory such as ec2.py. What it prints comes from an API, so none of it is a template. */
export async function runInventoryScript(path: string): Promise<Statement[]> {
  const listed = await ask(path, ['--list'])
  const statements = [...listed].flatMap(([name, group]) => (name === '_meta' ? [] : readGroup(toText(name), group)))
  const meta = listed.get('_meta')
  const hostvars = meta instanceof Map ? meta.get('hostvars') : undefined
  for (const name of new Set(statements.flatMap(({ kind, name }) => (kind === 'host' ? name : [])))) {
    const given = hostvars instanceof Map ? hostvars.get(name) : await ask(path, ['--host', name])
    statements.push({ kind: 'host', name, variables: variablesFrom(given ?? null) })
  }
  return statements
}

function readGroup(name: string, value: Value): Statement[] {
  const group: Dict = value instanceof Map ? value : new Map([['hosts', value]])
  if (!['hosts', 'vars', 'children'].some((key) => group.has(key))) {
    // The oldest form: a host in a group of the same name, with the group's variables.
    return [
      { kind: 'group', name, variables: variablesFrom(group) },
      { kind: 'host', name, group: name },
    ]
  }
  const names = (key: string) => {
    const list = group.get(key) ?? []
    if (Array.isArray(list)) return list.map(toText)
    throw new MusterError(`the ${key} of its group ${name} are not a list`)
  }
  return [
    { kind: 'group', name, variables: variablesFrom(group.get('vars') ?? null) },
    ...names('hosts').map((host) => ({ kind: 'host' as const, name: host, group: name })),
    ...names('children').map((child) => ({ kind: 'child' as const, name: child, parent: name })),
  ]
}

async function ask(path: string, args: string[]): Promise<Dict> {
  const running = promisify(execFile)(path, args, { maxBuffer: OUTPUT_LIMIT })
  running.child.stdin?.end()
  const { stdout } = await running.catch((error: { stderr?: string }) => {
    const lastWords = error.stderr?.trim().split('\n').at(-1)
    const cause = codeOf(error) === 'ENOENT' ? 'the program on its #! line is missing' : lastWords || messageOf(error)
    throw new MusterError(`it failed with ${args[0]}: ${cause.trim()}`)
  })
  const answer = stdout.trim() === '' ? new Map() : parseJson(stdout)
  if (answer instanceof Map) return answer
  throw new MusterError(`with ${args[0]} it did not print a JSON object`)
}
