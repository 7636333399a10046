// What all of a sandbox's machines and networks stand on.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { buildImage, type Image } from './image.ts'
import { type MachineKind, machineKind } from './kind.ts'
import { MACHINE_PATH } from './shims.ts'

export interface Ground {
  readonly image: Image
  readonly kind: MachineKind
  /** The command that runs a program of the real machine with power over every machine's and VPC's network. */
  above(...command: string[]): Command
}

export type Command = readonly [program: string, args: string[]]

// Each in its own session, or a `kill 0` inside would reach the sandbox itself.
export const APART = { env: { PATH: MACHINE_PATH }, detached: true }

export async function prepareGround(folder: string): Promise<Ground> {
  const kind = machineKind()
  const image = buildImage(folder, kind)
  if (kind === 'full') return { image, kind, above: (...command) => ['env', command] }
  const entry = ['--target', await holdUserNamespace(), '--user', '--preserve-credentials']
  return { image, kind, above: (...command) => ['nsenter', [...entry, ...command]] }
}

/** An ordinary user can wire two networks together only from a user namespace that is above both. */
async function holdUserNamespace(): Promise<string> {
  const holder = spawn('unshare', ['--user', '--map-root-user', 'sh', '-c', 'echo; exec cat'], APART)
  const complaint = text(holder.stderr)
  const isUp = await Promise.race([
    once(holder.stdout, 'data').then(() => true),
    once(holder, 'exit').then(() => false),
  ])
  if (!isUp) throw new Error((await complaint).trim())
  return String(holder.pid)
}
