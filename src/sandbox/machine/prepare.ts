import { MusterError, messageOf } from '../../core/errors.ts'
import type { BootingInstance } from '../ec2/machines.ts'
import { buildImage } from './image.ts'
import { type MachineKind, machineKind } from './kind.ts'
import { bootMachine, type Machine } from './machine.ts'
import { createNamespaces } from './namespaces.ts'
import { runScript } from './run-script.ts'

export interface MachineMaker {
  readonly kind: MachineKind
  boot(instance: BootingInstance): Promise<Machine>
}

const WITHOUT_MACHINES = 'To rehearse the AWS calls alone, run: muster sandbox start --api-only'

/** Builds the image and proves that a machine can be confined here. There is no weaker way to fall back on. */
export async function prepareMachines(folder: string): Promise<MachineMaker> {
  if (process.platform !== 'linux') {
    throw new MusterError(`The sandbox's machines need Linux, and this is ${process.platform}`, {
      hint: `Run muster in a Linux virtual machine. ${WITHOUT_MACHINES}`,
    })
  }
  try {
    const [kind, image] = [machineKind(), buildImage(folder)]
    const trial = await createNamespaces(image, kind)
    await runScript(trial, ':').finally(trial.destroy)
    return { kind, boot: (instance) => bootMachine(image, kind, instance) }
  } catch (cause) {
    throw new MusterError(`The sandbox cannot confine a machine here: ${messageOf(cause)}`, {
      hint: [
        'It needs Linux 5.11 or later with user namespaces, and util-linux.',
        'A container must be privileged, and Ubuntu 24.04 lets only root use them, so try sudo.',
        WITHOUT_MACHINES,
      ].join('\n'),
    })
  }
}
