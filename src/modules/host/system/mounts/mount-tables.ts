import { hostPath, type Script, sh } from '../../../../connection/script.ts'
import { failureOf, type Host } from '../../../sdk/host.ts'
import { rowsOf, wordsOf } from '../../shared/program-output.ts'
import { unescapeOctal } from '../fstab.ts'

export type Mount = {
  readonly device: string
  readonly mount: string
  readonly fstype: string
  readonly options: string
  readonly dump?: number | undefined
  readonly passno?: number | undefined
  readonly ansible_context: { readonly source: string; readonly source_data: string }
}

const DYNAMIC = ['/etc/mtab', '/proc/mounts']
const STATIC = ['/etc/fstab']
const GROUPS = new Map(Object.entries({ dynamic: DYNAMIC, static: STATIC, all: [...DYNAMIC, ...STATIC] }))

const wholeNumber = (word = '') => (/^\d+$/.test(word) ? Number(word) : undefined)

function fromTable(source: string, text: string): Mount[] {
  return text.split('\n').flatMap((row) => {
    const [device = '#', mount = '', fstype = '', options = 'defaults', dump, passno] = wordsOf(row).map(unescapeOctal)
    if (device.startsWith('#') || fstype === '') return []
    const ansible_context = { source, source_data: row.trim() }
    return { device, mount, fstype, options, dump: wholeNumber(dump), passno: wholeNumber(passno), ansible_context }
  })
}

function fromProgram(source: string, text: string): Mount[] {
  return rowsOf(text).flatMap((source_data) => {
    const [, device, mount = '', fstype = '', options = ''] =
      /^(.+?) on (.+) type (\S+) \((.*)\)/.exec(source_data) ?? []
    return device ? { device, mount, fstype, options, ansible_context: { source, source_data } } : []
  })
}

/** The mounts of each source, in order. `listWith` runs the mount program, and gives what it printed. */
export async function readMounts(
  host: Host,
  sources: readonly string[],
  program: string,
  listWith: (command: Script) => Promise<string>,
): Promise<Mount[][]> {
  const names = [...new Set(sources.flatMap((source) => GROUPS.get(source) ?? source))]
  const files = names.filter((name) => name !== 'mount')
  const completed = await host.run(sh`for file in ${files.map(hostPath)}; do
  if [ -f "$file" ]; then real=$(readlink -f "$file"); printf '%s\0' "\${real#/proc/*/}"; cat "$file" || exit; else printf '\0'; fi
  printf '\0'
done`)
  if (completed.status !== 0) throw failureOf({ ...completed, stdout: Buffer.alloc(0) })
  const parts = completed.stdout.toString().split('\0')
  const realPaths = files.map((_, index) => parts[index * 2])
  const tables = new Map(
    files.map((file, index) => {
      const isRepeat = realPaths.indexOf(realPaths[index]) < index
      return [file, fromTable(file, isRepeat ? '' : (parts[index * 2 + 1] ?? ''))]
    }),
  )
  const dynamic = files.filter((file) => DYNAMIC.includes(file))
  const lacksTable = dynamic.length > 0 && dynamic.every((file) => tables.get(file)?.length === 0)
  if (program && (names.includes('mount') || lacksTable)) {
    if (!names.includes('mount')) names.unshift('mount')
    tables.set('mount', fromProgram(program, await listWith(hostPath(program))))
  }
  return names.map((name) => tables.get(name) ?? [])
}
