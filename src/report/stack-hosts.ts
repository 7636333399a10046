import type { HostRow, StackEvent } from '../core/stack-events.ts'
import { columns } from './stack-table.ts'
import type { Style } from './style.ts'
import { widthOf } from './width.ts'

type Stack = Extract<StackEvent, { type: 'stack' }>

/** In a window, a successful `up` lists no more hosts than this, or the run itself would scroll away. */
const MOST_AFTER_UP = 20

const FIELDS = {
  HOST: ({ name }) => name,
  INSTANCE: ({ id }) => id,
  REGION: ({ region }) => region,
  STATE: ({ state }) => state,
  TYPE: ({ instanceType, spot }) => instanceType + (spot ? ' (spot)' : ''),
  'PUBLIC IP': ({ publicIp }) => publicIp,
  'PRIVATE IP': ({ privateIp }) => privateIp,
  USER: ({ user }) => user,
  GROUPS: ({ groups }) => groups.join(','),
  ROLL: ({ succeeds, rolling }) => (succeeds ? `succeeds ${succeeds}` : rolling ? 'changed' : null),
} satisfies Record<string, (host: HostRow) => string | null>
type Title = keyof typeof FIELDS

/** What a narrow window can do without, the least missed first. */
function dispensable({ hosts, occasion }: Stack): Title[] {
  const when = (holds: boolean, title: Title) => (holds ? [title] : [])
  const allRunning = hosts.every(({ state }) => state === 'running')
  const allPublic = hosts.every(({ publicIp }) => publicIp)
  const wentWell = occasion === 'up' || occasion === 'status'
  return [
    'USER',
    'GROUPS',
    ...when(allRunning, 'STATE'),
    ...when(allPublic, 'PRIVATE IP'),
    'TYPE',
    ...when(wentWell && !hosts.some(({ rolling }) => rolling), 'INSTANCE'),
  ]
}

export function hostLines(stack: Stack, style: Style, width: number): string[] {
  const hosts = stack.occasion === 'up' && Number.isFinite(width) ? stack.hosts.slice(0, MOST_AFTER_UP) : stack.hosts
  const table = (titles: Title[]) =>
    columns([titles, ...hosts.map((host) => titles.map((title) => FIELDS[title](host) || '-'))])
  let titles = (Object.keys(FIELDS) as Title[]).filter((title) =>
    title === 'REGION' ? stack.regions.length > 1 : hosts.some(FIELDS[title]),
  )
  for (const title of dispensable(stack)) {
    if (table(titles).some((line) => widthOf(line) > width)) titles = titles.filter((each) => each !== title)
  }
  const [heading = '', ...rows] = table(titles)
  const unlisted = stack.hosts.length - hosts.length
  return [
    style.dim(heading),
    ...rows,
    ...(unlisted > 0 ? [style.dim(`and ${unlisted} more: see "muster status"`)] : []),
  ]
}
