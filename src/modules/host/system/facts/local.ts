import { hostPath, sh } from '../../../../connection/script.ts'
import type { Dict, Value } from '../../../../core/value.ts'
import { parseIni } from '../../../../python/configparser.ts'
import { parseJson } from '../../../../python/json.ts'
import type { Collector } from './collector.ts'

function iniSections(text: string): Dict | undefined {
  try {
    return new Map([...parseIni(text, { allowRepeats: true })].filter(([name]) => name !== 'DEFAULT'))
  } catch {
    return undefined
  }
}

function parseFact(path: string, text: string, status: string): Value {
  if (status !== '0') return `${path} could not be read or run (status ${status})`
  try {
    return parseJson(text)
  } catch {
    return iniSections(text) ?? `${path} holds neither JSON nor INI`
  }
}

export const localFacts: Collector = {
  subsets: ['local'],
  minimal: true,
  probes: ({ factPath }) => ({
    localFacts: sh`for fact in ${hostPath(factPath)}/*.fact; do
  [ -f "$fact" ] || continue
  printf '%s\0' "$fact"
  text=$(if [ -x "$fact" ]; then "$fact"; else cat "$fact"; fi 2>/dev/null)
  printf '%s\0%s\0' $? "$text"
done`,
  }),
  read(seen) {
    const facts = [...seen.output('localFacts').matchAll(/([^\0]*?([^/\0]*)\.fact)\0(\d+)\0([^\0]*)\0/g)]
    return {
      local: new Map(
        facts.map(([, path = '', name = '', status = '', text = '']) => [name, parseFact(path, text, status)]),
      ),
    }
  },
}
