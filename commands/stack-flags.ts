import { Args, Flags } from '@oclif/core'
import { sandboxFlag } from './flags.ts'

const file = { ignoreStdin: true, description: 'A playbook or a stack file.' }
export const requiredFile = { file: Args.string({ ...file, required: true }) }
export const optionalFile = { file: Args.string(file) }

export const stackFlag = Flags.string({
  helpValue: 'NAME',
  summary: "The stack's name. By default, the stack file's, or FOLDER-FILESTEM.",
})

export const regionFlag = Flags.string({
  multiple: true,
  multipleNonGreedy: true,
  helpValue: 'REGION',
  summary: 'Look only in this region.',
})

/** For the commands that find a stack without running a play. */
export const targetFlags = { stack: stackFlag, region: regionFlag, sandbox: sandboxFlag }

export const yesFlag = Flags.boolean({
  char: 'y',
  summary: 'Destroy without asking. Needed where there is no terminal.',
})

/** For `up` and `plan`. */
export const rollFlags = {
  resize: Flags.boolean({ summary: 'Give instances their new type or larger disk in place, keeping their data.' }),
  replace: Flags.boolean({
    summary: 'Replace instances that have drifted. Each serves until its successor is configured.',
  }),
  recreate: Flags.string({
    multiple: true,
    multipleNonGreedy: true,
    helpValue: 'PATTERN',
    summary: 'Replace these hosts, drifted or not.',
  }),
  batch: Flags.string({ helpValue: 'N|N%', summary: 'Resize or replace so many hosts at a time. All by default.' }),
  'destroy-first': Flags.boolean({ summary: 'Terminate each instance before its replacement is launched.' }),
  force: Flags.boolean({ summary: 'Replace, resize or prune protected instances too.' }),
}

export const removalFlags = {
  yes: yesFlag,
  force: Flags.boolean({ summary: 'Terminate protected instances too.' }),
  'delete-volumes': Flags.boolean({
    summary: 'Delete snapshots, images, and volumes with "delete_on_termination: false" too.',
  }),
}
