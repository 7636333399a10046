import { MusterError, messageOf } from '../../core/errors.ts'
import type { BootingInstance } from '../ec2/machines.ts'
import { type Ground, prepareGround } from './ground.ts'
import { bootMachine, type Machine, type Surroundings, SystemdFailure } from './machine.ts'
import { createNamespaces } from './namespaces.ts'
import { runScript } from './run-script.ts'
import { roomForSystemd } from './systemd.ts'

export interface MachineMaker {
  readonly ground: Ground
  /** Why some or all machines have no systemd. */
  whyNoSystemd(): string | undefined
  boot(instance: BootingInstance, surroundings: Surroundings): Promise<Machine>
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
    const ground = await prepareGround(folder)
    const trial = await createNamespaces(ground, false)
    await runScript(trial, ':').finally(trial.destroy)
    return makerOn(ground)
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

/** A machine that cannot have systemd boots without it, as confined as any. */
function makerOn(ground: Ground): MachineMaker {
  let [room, taken] = [0, 0]
  let whyNoSystemd: string | undefined
  try {
    room = roomForSystemd()
  } catch (error) {
    whyNoSystemd = messageOf(error)
  }
  return {
    ground,
    whyNoSystemd: () => whyNoSystemd,
    async boot(instance, surroundings) {
      if (taken >= room) {
        whyNoSystemd ??= `fs.inotify.max_user_instances leaves room for it on only ${room} machines`
        return bootMachine(ground, instance, surroundings, false)
      }
      taken++
      try {
        const machine = await bootMachine(ground, instance, surroundings, true)
        return { ...machine, destroy: () => machine.destroy().finally(() => taken--) }
      } catch (error) {
        taken--
        if (!(error instanceof SystemdFailure)) throw error
        whyNoSystemd = `it did not boot: ${error.message}`
        return bootMachine(ground, instance, surroundings, false)
      }
    },
  }
}
