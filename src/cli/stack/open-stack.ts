import { warningEvent } from '../../core/events.ts'
import { findCallerKey } from '../../stack/caller-key.ts'
import { plainCloud } from '../../stack/context.ts'
import { callerRange } from '../../stack/file/caller-address.ts'
import { readGiven } from '../../stack/file/read.ts'
import { type Caller, nameOf, sourcesOf } from '../../stack/file/sources.ts'
import { chosenName } from '../../stack/name.ts'
import { originOf } from '../../stack/origin.ts'
import { createPrices } from '../../stack/prices.ts'
import { Roll, type RollOptions } from '../../stack/roll/roll.ts'
import type { Invocation } from '../invocation.ts'
import type { RunFlags } from '../options.ts'
import { prepare } from '../prepare.ts'
import { type RollFlags, readRollFlags } from './roll-flags.ts'

export interface StackFlags extends RunFlags, RollFlags {
  readonly stack?: string | undefined
  readonly sandbox?: boolean | undefined
  readonly prune?: boolean | undefined
}

/** Reads FILE, a playbook or a stack file, as far as that can be done without variables or AWS. */
export async function readStack(
  file: string,
  flags: StackFlags,
  { emit, signal, sandbox, config }: Invocation,
  { mode, callerIs }: { mode: 'up' | 'plan'; callerIs?: string },
) {
  const given = readGiven(file)
  const stack = flags.stack === undefined ? nameOf(given) : chosenName(flags.stack)
  const caller: Caller = {
    range: async () => callerIs ?? (sandbox ? '127.0.0.1/32' : callerRange(signal)),
    key: (team) => findCallerKey(flags['private-key'] ?? config.privateKeyFile, team),
    needsNoKey: () => mode === 'plan',
  }
  return { given, stack, ...(await sourcesOf(given, stack.name, caller, emit)) }
}

interface Intent {
  readonly mode: 'up' | 'plan'
  readonly expiry?: string | null | undefined
  readonly ask: RollOptions['ask']
}

/** Checks the files, and gives all that stays the same however often their plays then run. */
export async function openStack(
  read: Awaited<ReturnType<typeof readStack>>,
  flags: StackFlags,
  invocation: Invocation,
  { mode, expiry, ask }: Intent,
) {
  const { given, stack, sources, stackFile } = read
  const cloud = plainCloud(invocation, true)
  const prepared = await prepare(sources, flags, invocation, { mode, cloud })
  const variableFiles = (flags['extra-vars'] ?? []).filter((text) => text.startsWith('@')).map((text) => text.slice(1))
  const origin = originOf(given.file, {
    inventories: prepared.inventorySources,
    extraVars: prepared.extraVars,
    variableFiles,
  })
  const { recreate, batchSize = stackFile?.batchSize, ...rollFlags } = readRollFlags(flags)
  const { tags, skipTags } = prepared.tagChoice
  const isPartial = !tags.includes('all') || skipTags.length > 0 || flags['start-at-task'] !== undefined
  const roll = new Roll({
    ...{ ...rollFlags, batchSize, stack: stack.name, planning: mode === 'plan', emit: invocation.emit },
    ask(proposals) {
      if (isPartial && proposals.some(({ step }) => step.action === 'replace')) invocation.emit(warningEvent(PARTIAL))
      return ask(proposals)
    },
  })
  return {
    ...read,
    flags,
    invocation,
    mode,
    expiry,
    cloud,
    prepared,
    origin,
    roll,
    recreate,
    prices: createPrices(invocation),
    remarks: new Map<string, Set<string>>(),
  }
}

export type OpenStack = Awaited<ReturnType<typeof openStack>>

const PARTIAL = 'the new instances get only the tasks that this run chooses by tags or with --start-at-task'
