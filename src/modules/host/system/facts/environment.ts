import { sh } from '../../../../connection/script.ts'
import type { Collector } from './collector.ts'

export const environment: Collector = {
  subsets: ['env'],
  minimal: true,
  probes: () => ({ environment: sh`PATH=$LOGIN_PATH /usr/bin/env -0 || env` }),
  read(seen) {
    const text = seen.output('environment')
    const entries = text.split(text.includes('\0') ? '\0' : '\n').map((entry) => /^([^=]+)=(.*)$/s.exec(entry))
    return { env: new Map(entries.flatMap((entry) => (entry ? [[entry[1] ?? '', entry[2] ?? '']] : []))) }
  },
}
