import { sh } from '../../../../connection/script.ts'
import type { Host } from '../../../sdk/host.ts'
import type { Decision } from '../../../sdk/host-module.ts'
import { combine, quietly, unchanged } from '../../shared/decisions.ts'
import { linesWithEnds, withFinalNewline } from '../../shared/file-text.ts'
import { type FoundPath, observeFile, textOf } from '../../shared/observe-path.ts'
import { rowsOf } from '../../shared/program-output.ts'
import { ensureContent } from '../../shared/write-file.ts'

/** The files of a folder that may mention a module. The first is the one named after it, which may not exist. */
type Mentions = readonly FoundPath[]

/** What makes a kernel module load at boot, and with which options. */
export interface ModuleFiles {
  readonly loads: Mentions
  readonly options: Mentions
}

/** The kernel takes `-` and `_` in a module's name for the same. */
export const kernelName = (name: string): string => name.replaceAll('-', '_')

async function mentionsIn(host: Host, folder: string, name: string): Promise<Mentions> {
  const { stdout } = await host.run(sh`grep -ls -e ${name.replace(/[-_]/g, '[-_]')} ${folder}/*.conf`)
  const paths = new Set([`${folder}/${name}.conf`, ...rowsOf(stdout.toString())])
  return Promise.all([...paths].map((path) => observeFile(host, path, { literal: true })))
}

export async function readModuleFiles(host: Host, name: string): Promise<ModuleFiles> {
  const [loads, options] = await Promise.all([
    mentionsIn(host, '/etc/modules-load.d', name),
    mentionsIn(host, '/etc/modprobe.d', name),
  ])
  return { loads, options }
}

/** A value in double quotes may hold spaces. */
const settingsIn = (text: string): string[] => text.match(/(?:"[^"]*"|\S)+/g) ?? []

const moduleLoadedBy = (line: string) => /^\s*([^\s#;]+)\s*(?:[#;].*)?$/s.exec(line)?.[1] ?? ''

/** Only a line with a single setting counts. One with several is not this module's work, and is left alone. */
function optionIn(line: string): { module: string; setting: string } | undefined {
  const [keyword, module = '', setting, ...more] = settingsIn(line.replace(/\s#.*/s, ''))
  return keyword === 'options' && setting && more.length === 0 ? { module, setting } : undefined
}

const rowsIn = (file: FoundPath) => linesWithEnds(textOf(file))

function rewrite(file: FoundPath, text: string): Decision {
  if (text === textOf(file)) return unchanged()
  return quietly(ensureContent(file, text, { mode: file.status ? undefined : 0o644, folders: { mode: 0o755 } }))
}

const commentOut = (files: Mentions, isDropped: (line: string) => boolean) =>
  files.map((file) => {
    const rows = rowsIn(file).map((line) => (isDropped(line) ? `#${line}` : line))
    return rewrite(file, rows.join(''))
  })

function ensureLoad(name: string, files: Mentions): Decision {
  const [own] = files
  if (!own || files.flatMap(rowsIn).some((line) => moduleLoadedBy(line) === name)) return unchanged()
  const kept = rowsIn(own).filter((line) => line.trim() !== `#${name}`)
  return rewrite(own, `${withFinalNewline(kept.join(''))}${name}\n`)
}

function ensureOptions(name: string, params: string, files: Mentions): Decision {
  const [own, ...others] = files
  const isOption = (line: string) => optionIn(line)?.module === name
  const wanted = new Set(settingsIn(params))
  const rows = files.flatMap(rowsIn).filter(isOption)
  const present = new Set(rows.map((line) => optionIn(line)?.setting))
  if (!own || (present.size === wanted.size && [...wanted].every((each) => present.has(each)))) return unchanged()
  const kept = rowsIn(own).filter((line) => !isOption(line))
  const added = [...wanted].map((setting) => `options ${name} ${setting}\n`)
  return combine(rewrite(own, withFinalNewline(kept.join('')) + added.join('')), ...commentOut(others, isOption))
}

export const loadAtBoot = (name: string, params: string, { loads, options }: ModuleFiles): Decision =>
  combine(ensureLoad(name, loads), ensureOptions(name, params, options))

export function stopLoadingAtBoot(name: string, { loads, options }: ModuleFiles): Decision {
  const isModule = (other = '') => kernelName(other) === kernelName(name)
  return combine(
    ...commentOut(loads, (line) => isModule(moduleLoadedBy(line))),
    ...commentOut(options, (line) => isModule(optionIn(line)?.module)),
  )
}
