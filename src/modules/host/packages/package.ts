import type { Connection } from '../../../connection/connection.ts'
import { sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Dict } from '../../../core/value.ts'
import { hostOf } from '../../sdk/host.ts'
import type { Module, Observed, TaskContext } from '../../sdk/module.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { readArgument } from '../../sdk/read-arguments.ts'
import { has } from '../shared/survey.ts'
import { apt } from './apt.ts'
import { dnf } from './dnf.ts'
import { packageNames } from './package-names.ts'

const use = oneOf('auto', 'apt', 'dnf', 'dnf5', 'yum').default('auto')

// A host's package manager does not change, so only its first task pays a round trip to ask.
const managers = new WeakMap<Connection, Module>()

async function managerOf(task: TaskContext) {
  const known = managers.get(task.connection)
  if (known) return known
  const answer = await hostOf(task).output(sh`if [ -e /etc/debian_version ]; then printf apt
elif ${has('dnf')} || ${has('yum')}; then printf dnf; fi`)
  if (!answer) throw new MusterError('this host has none of the package managers that muster drives: apt, dnf and yum')
  const manager = answer === 'apt' ? apt : dnf
  managers.set(task.connection, manager)
  return manager
}

async function observe(args: Dict, task: TaskContext): Promise<Observed> {
  const chosen = readArgument(use, args.get('use') ?? 'auto', 'use')
  const manager = chosen === 'auto' ? await managerOf(task) : chosen === 'apt' ? apt : dnf
  const own = new Map([...args].filter(([key]) => key !== 'use'))
  return manager.observe?.(own, task) ?? (() => manager.run(own, task))
}

export const anyPackage: Module = {
  name: 'package',
  summary: "Install, upgrade or remove packages with the host's own manager.",
  notes: ['Every parameter but `use` goes to `apt` or `dnf`, which refuses those that it does not know.'],
  params: {
    name: packageNames().aliases('pkg'),
    state: text().describe('`present`, `absent` or `latest`.'),
    use,
  },
  openEnded: true,
  needsHost: 'shell',
  observe,
  run: async (args, task) => (await observe(args, task))(),
}
