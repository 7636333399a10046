import { existsSync, readFileSync } from 'node:fs'
import { delimiter, dirname } from 'node:path'
import { pathFrom } from '../../core/disk.ts'
import { MusterError, messageOf } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { parseYamlData } from '../../yaml/load.ts'
import { at, listAt, textAt } from './data.ts'

/** Part of a kubeconfig, with the folder that its paths start from. */
export interface Section {
  readonly fields: Value | undefined
  readonly folder: string
}

export function readAt(folder: string, path: string): string {
  try {
    return readFileSync(pathFrom(folder, path), 'utf8')
  } catch (error) {
    throw new MusterError(`cannot read ${path}: ${messageOf(error)}`)
  }
}

/** The given kubeconfig. Of several paths, those that do not exist are skipped, as kubectl does. */
export function loadKubeconfigs(given: Value, folder: string): Section[] {
  if (typeof given !== 'string') return [{ fields: given, folder }]
  const paths = given.split(delimiter).filter(Boolean)
  const present = paths.filter((path) => existsSync(pathFrom(folder, path)))
  if (present.length === 0) {
    throw new MusterError(`the kubeconfig ${given} does not exist`, {
      hint: 'Name one with `kubeconfig` or $KUBECONFIG.',
    })
  }
  return present.map((path) => {
    const text = readAt(folder, path)
    try {
      return { fields: parseYamlData(text), folder: dirname(pathFrom(folder, path)) }
    } catch {
      // The parser's message might quote a credential.
      throw new MusterError(`the kubeconfig ${path} is not valid YAML`)
    }
  })
}

/** The cluster and user of a context. Where files disagree, the first wins. */
export function chooseContext(
  files: readonly Section[],
  wanted: string | undefined,
): { cluster: Section; user?: Section } {
  function named(kind: 'context' | 'cluster' | 'user', name: string | undefined): Section {
    const entries = files.flatMap(({ fields, folder }) =>
      listAt(fields, `${kind}s`).map((entry) => ({ entry, folder })),
    )
    const found = entries.find(({ entry }) => textAt(entry, 'name') === name)
    if (found) return { fields: at(found.entry, kind), folder: found.folder }
    const names = entries.map(({ entry }) => textAt(entry, 'name')).join(', ')
    throw new MusterError(name ? `the kubeconfig has no ${kind} "${name}"` : `the kubeconfig selects no ${kind}`, {
      hint: names ? `Its ${kind}s are: ${names}.` : undefined,
    })
  }
  const current = files.map(({ fields }) => textAt(fields, 'current-context')).find(Boolean)
  const { fields } = named('context', wanted ?? current)
  const user = textAt(fields, 'user')
  return { cluster: named('cluster', textAt(fields, 'cluster')), user: user ? named('user', user) : undefined }
}

/** A certificate or key, given in place or as a file. */
export function pemIn(section: Section | undefined, key: string): string | undefined {
  const [data, file] = [textAt(section?.fields, `${key}-data`), textAt(section?.fields, key)]
  return data ? Buffer.from(data, 'base64').toString() : file && section && readAt(section.folder, file)
}
