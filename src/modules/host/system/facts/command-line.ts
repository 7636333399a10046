import type { Value } from '../../../../core/value.ts'
import type { Collector } from './collector.ts'

export const commandLine: Collector = {
  subsets: ['cmdline'],
  minimal: true,
  files: ['/proc/cmdline'],
  read(seen) {
    const text = seen.file('/proc/cmdline')
    if (text === undefined) return {}
    const last = new Map<Value, Value>()
    const all = new Map<Value, Value>()
    for (const word of text.match(/(?:[^\s"]|"[^"]*")+/g) ?? []) {
      const [, key = '', value = true] = /^([^=]*)(?:=(.*))?$/.exec(word.replaceAll('"', '')) ?? []
      const earlier = all.get(key)
      last.set(key, value)
      all.set(key, earlier === undefined || value === true ? value : [earlier, value].flat())
    }
    return { cmdline: last, proc_cmdline: all }
  },
}
