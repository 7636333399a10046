import { availableParallelism } from 'node:os'
import pLimit, { type LimitFunction } from 'p-limit'
import { sh } from '../../connection/script.ts'
import { MusterError } from '../../core/errors.ts'
import type { Module, TaskContext } from '../module.ts'
import { resultOf, warningsIn } from './result.ts'
import { runAnsible } from './run-ansible.ts'

const AWS_COLLECTION = /^(amazon\.(aws|cloud)|community\.aws)\./
const AWS_SERVICE =
  /^(ec2|aws|s3|rds|iam|elb|route53|cloud(formation|front|watch|trail)|efs|ecs|eks|lambda|sns|sqs|sts|kms|acm|dynamodb|autoscaling|elasticache)/

function admit(name: string, { mode, dialer, connection }: TaskContext): void {
  if (mode === 'plan') {
    throw new MusterError(`a plan cannot run ${name} through Ansible, since it might change something`, {
      hint: 'Add "when: not ansible_check_mode" to the task.',
    })
  }
  const leaves =
    connection.settings.transport !== 'local' || AWS_COLLECTION.test(name) || AWS_SERVICE.test(name.replace(/.*\./, ''))
  if (dialer.confined && leaves) {
    throw new MusterError(`${name} needs Ansible, which cannot reach the sandbox`, {
      hint: 'In the sandbox, --with-ansible runs only tasks on localhost that do not call AWS.',
    })
  }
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
      if (task.mode === 'up') {
        task.warn(
          `${name} runs through Ansible, so the stack does not own what it creates in AWS`,
          '"muster down" will leave that in place.',
        )
      }
      // muster logs in first: it knows how to wait for a new instance, and it pins the host key.
      if (task.connection.settings.transport !== 'local') await task.shell.run(sh`:`)
      fewAtOnce ??= pLimit(Math.max(5, availableParallelism()))
      const returned = await fewAtOnce(() => runAnsible({ name, args, library }, task))
      for (const warning of warningsIn(returned.stderr)) task.warn(warning)
      return resultOf(returned)
    },
  }
}
