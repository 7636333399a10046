import { Script } from '../../connection/script.ts'
import { MusterError } from '../../core/errors.ts'
import type { Difference } from '../../core/events.ts'
import type { Fields } from '../../core/value.ts'
import { type Change, type Decision, hostModule } from '../../modules/sdk/host-module.ts'
import type { Module } from '../../modules/sdk/module.ts'
import { checkShape, type Declaration, isDeclaration, isRecord } from './declaration.ts'
import type { Importer } from './importer.ts'
import { runOwn, type Whereabouts } from './own-code.ts'
import { withOwnHost } from './own-host.ts'
import { placeOfWord } from './sources.ts'
import { fromJavaScript, kindOf } from './values.ts'

function fieldsOf(given: unknown): Fields | undefined {
  if (!isRecord(given)) return undefined
  const entries = Object.entries(given).filter(([, value]) => value !== undefined)
  return Object.fromEntries(entries.map(([key, value]) => [key, fromJavaScript(value)]))
}

function changeOf(given: unknown, whereabouts: Whereabouts): Change {
  if (given instanceof Script) return given
  if (typeof given !== 'function') {
    throw new MusterError(`a change must be a script or a function, not ${kindOf(given)}`, {
      hint: 'Write sh`...`, which quotes values.',
    })
  }
  return async (host) => {
    const returned = await withOwnHost(host, (own) => given(own), whereabouts)
    return runOwn(() => fieldsOf(returned), whereabouts)
  }
}

const isDifference = (given: unknown): given is Difference =>
  isRecord(given) && [given.before, given.after, given.path ?? ''].every((text) => typeof text === 'string')

function decisionOf(given: unknown, whereabouts: Whereabouts): Decision {
  if (given instanceof Promise) {
    given.catch(() => {})
    throw new MusterError('decide cannot be async', { hint: 'Read what it needs in observe.' })
  }
  if (!Array.isArray(given) && !isRecord(given)) {
    throw new MusterError(`decide must return a list of changes, not ${kindOf(given)}`, {
      hint: 'Return [] if nothing has to change.',
    })
  }
  const decision = Array.isArray(given) ? { changes: given } : given
  checkShape('a decision', decision, {
    changes: ['a list', Array.isArray],
    fields: ['an object', (fields) => isRecord(fields ?? {})],
    differences: ['a list of {before, after} texts', (all = []) => Array.isArray(all) && all.every(isDifference)],
  })
  const { changes, fields, differences } = decision as {
    changes: unknown[]
    fields?: object
    differences?: Difference[]
  }
  return { changes: changes.map((change) => changeOf(change, whereabouts)), fields: fieldsOf(fields), differences }
}

function adapted(name: string, file: string, declaration: Declaration): Module {
  const { summary, notes, params } = declaration
  const inObserve = () => placeOfWord(file, 'observe')
  const inDecide = () => placeOfWord(file, 'decide')
  // A default is one object for all hosts, so each call has its own copy.
  return hostModule({
    name,
    summary,
    notes,
    params,
    observe: (host, args) => withOwnHost(host, (own) => declaration.observe(own, structuredClone(args)), inObserve),
    decide: (args, found) =>
      runOwn(() => decisionOf(declaration.decide(structuredClone(args), found), inDecide), inDecide),
  })
}

/** The module in `library/NAME.ts`. If the file has a mistake, the module has that as its `fault`. */
export function ownModule(name: string, file: string, importer: Importer): Module {
  try {
    const declaration = importer.load(file).default
    if (isDeclaration(declaration)) return adapted(name, file, declaration)
    throw new MusterError('this file has no module as its default export', {
      at: placeOfWord(file, 'export'),
      hint: 'Write "export default hostModule({ ... })", with hostModule from muster-ec2.',
    })
  } catch (fault) {
    if (!(fault instanceof MusterError)) throw fault
    return { name, summary: 'Cannot be loaded.', params: {}, openEnded: true, fault, run: () => Promise.reject(fault) }
  }
}
