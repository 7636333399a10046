import { availableParallelism } from 'node:os'
import pLimit, { type LimitFunction } from 'p-limit'
import type { Ownership } from '../../aws/ownership.ts'
import type { Access } from '../../aws/runtime/access.ts'
import { sh } from '../../connection/script.ts'
import { MusterError } from '../../core/errors.ts'
import type { Dict } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { holdsSecret } from '../../secrets/secrets.ts'
import { accessOf, accessParams } from '../aws/aws-module.ts'
import type { Module, TaskContext } from '../sdk/module.ts'
import { readArguments, spellings } from '../sdk/read-arguments.ts'
import { callsAws } from './environment.ts'
import { resultOf, warningsIn } from './result.ts'
import { runAnsible } from './run-ansible.ts'

function admit(name: string, { planning, dialer, connection }: TaskContext): void {
  if (planning) {
    throw new MusterError(`a plan cannot run ${name} through Ansible, since it might change something`, {
      hint: 'Add "when: not ansible_check_mode" to the task.',
    })
  }
  const leaves = connection.settings.transport !== 'local' || callsAws(name)
  if (dialer.confined && leaves) {
    throw new MusterError(`${name} needs Ansible, which cannot reach the sandbox`, {
      hint: 'In the sandbox, --with-ansible runs only tasks on localhost that do not call AWS.',
    })
  }
}

/** Where an AWS task will work. It may give parameters that muster's own modules refuse, which are no matter here. */
function accessIn(args: Dict, { environment }: TaskContext): Access {
  const { aws_config, debug_botocore_endpoint_logs, ...params } = accessParams
  const given = new Map([...args].filter(([key]) => spellings(params).has(toText(key))))
  return accessOf(readArguments(accessParams, given), environment)
}

async function tellStack(stack: Ownership, name: string, args: Dict, task: TaskContext): Promise<void> {
  task.warn(
    `${name} runs through Ansible, so the stack does not own what it creates in AWS`,
    '"muster down" will leave that in place.',
  )
  const { transport, address } = task.connection.settings
  // What a task does to one of the stack's instances goes with that instance.
  if (task.check || (!callsAws(name) && transport !== 'local' && task.instances.at(address))) return
  const label = task.name === name || holdsSecret(task.name) ? name : `${name} (${task.name.slice(0, 60)})`
  await stack.noteHandOver(label.replace(/\s/g, ' '), callsAws(name) ? accessIn(args, task) : undefined)
}

// Each task is a Python process of some 100 MB, and muster runs all hosts at once.
let fewAtOnce: LimitFunction | undefined

/** A module that muster lacks, run by an installed Ansible. `library` lists the folders of a project's own modules. */
export function ansibleModule(name: string, { library }: { readonly library: readonly string[] }): Module {
  return {
    name,
    summary: 'Run through an installed Ansible.',
    params: {},
    openEnded: true,

    async run(args, task) {
      admit(name, task)
      if (task.cloud.ownership) await tellStack(task.cloud.ownership, name, args, task)
      // muster logs in first: it knows how to wait for a new instance, and it pins the host key.
      if (task.connection.settings.transport !== 'local') await task.shell.run(sh`:`)
      fewAtOnce ??= pLimit(Math.max(5, availableParallelism()))
      const returned = await fewAtOnce(() => runAnsible({ name, args, library }, task))
      for (const warning of warningsIn(returned.stderr)) task.warn(warning)
      return resultOf(returned)
    },
  }
}
