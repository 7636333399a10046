import { firstFew, firstNames } from '../core/lists.ts'
import type { ResourceRow, StackEvent } from '../core/stack-events.ts'
import { ageOf } from './duration.ts'
import { anHour, EXTRAS, money } from './price.ts'
import { hostLines } from './stack-hosts.ts'
import { planLines, renderPlan } from './stack-plan.ts'
import { columns, counted, printable, tally } from './stack-table.ts'
import type { Style } from './style.ts'
import { widthOf } from './width.ts'
import { wrap } from './wrap.ts'

type EventOf<T extends StackEvent['type']> = Extract<StackEvent, { type: T }>

/** `width` is the window's, where there is one. */
export function renderStackEvent(event: StackEvent, style: Style, width = Number.POSITIVE_INFINITY): string {
  return event.type === 'next' ? renderNext(event, width) : wrap(render(event, style, width), width)
}

/** Commands are copied, so they are never broken. */
function renderNext({ commands }: EventOf<'next'>, width: number): string {
  const explained = indented(columns(commands.map(({ command, purpose }) => [command, `# ${purpose}`])))
  const fits = explained.every((line) => widthOf(line) <= width)
  return ['', ...(fits ? explained : indented(commands.map(({ command }) => printable(command))))].join('\n')
}

function render(event: Exclude<StackEvent, { type: 'next' }>, style: Style, width: number): string {
  switch (event.type) {
    case 'instance':
      return style.dim(
        printable(`  ${event.name} (${event.id}) is ${event.state}${event.address ? ` at ${event.address}` : ''}`),
      )
    case 'stack':
      return renderStack(event, style, width)
    case 'stacks':
      return renderStacks(event, style)
    case 'plan':
      return renderPlan(event, style)
    case 'removing':
      return [
        style.bold(`To be removed from stack ${event.stack}:`),
        ...resourceLines(event.resources, '-').map(style.failed),
        '',
      ].join('\n')
    case 'stopping':
      return [
        style.bold(`To be stopped in stack ${event.stack}:`),
        ...resourceLines(event.resources, '~').map(style.changed),
        '',
      ].join('\n')
    case 'image':
      return [
        style.bold(
          printable(`The image ${event.name} (${event.id}) is ready in ${event.region}, and outlives the stack.`),
        ),
        'To launch from it, give a group of a stack file:',
        ...indented([`image: ${JSON.stringify(event.name)}`, `user: ${event.user ?? 'USER'}`].map(printable)),
      ].join('\n')
    case 'resizing':
      return [style.bold(`To be resized in stack ${event.stack}:`), ...planLines(event.rows, style), ''].join('\n')
    case 'roll':
      return style[event.state === 'stopped' ? 'warn' : 'bold'](printable(rollLine(event)))
    case 'removed':
      return style.dim(printable(`removed ${event.kind} ${event.name} (${event.id})`))
    case 'down':
      return renderDown(event, style)
  }
}

export function rollLine({ state, batch, batches, instances }: EventOf<'roll'>): string {
  const what = { started: '', done: ' is done', stopped: ' did not finish, so the roll has stopped' }[state]
  return `Batch ${batch} of ${batches}${what}: ${firstFew(instances, 8)}`
}

/** From the tags alone, a roll that is running cannot be told from one that was cut short. */
function rollFacts({ hosts, occasion }: EventOf<'stack'>): string[] {
  const rolling = hosts.filter(({ rolling }) => rolling)
  if (rolling.length === 0) return []
  const state = occasion === 'status' ? 'under way or unfinished' : 'unfinished'
  const next = rolling.some(({ succeeds }) => succeeds)
    ? '"up --replace" goes on with it. With the file put back, "up --prune" removes the successors.'
    : 'The next "up" that succeeds finishes it.'
  return [printable(`A roll is ${state} at ${firstNames(rolling, 8)}. ${next}`)]
}

const indented = (lines: readonly string[]) => lines.map((line) => `  ${line}`)

const resourceLines = (resources: readonly ResourceRow[], mark: string) =>
  columns(resources.map(({ kind, name, id, region }) => [mark, kind, name, id, region]))

function headline({ stack, occasion, hosts, resources, regions, unconfigured = [] }: EventOf<'stack'>): string {
  const where = regions.length > 0 ? ` in ${regions.join(', ')}` : ''
  if (hosts.length + resources.length === 0) return `Stack ${stack} has nothing${where}.`
  const instances = counted(hosts.length, 'instance')
  if (occasion === 'up' && unconfigured.length > 0) {
    return printable(`Stack ${stack} has ${instances}${where}, but did not configure ${firstFew(unconfigured, 8)}`)
  }
  if (occasion === 'up') return `Stack ${stack} is up: ${instances}${where}`
  if (occasion === 'status') return `Stack ${stack}: ${instances}${where}`
  const running =
    hosts.length > 0 ? `Still running${where}, and costing money: ${instances}` : `No instance is running${where}`
  return `Stack ${stack} ${occasion === 'failed' ? 'did not come up whole' : 'was interrupted'}. ${running}`
}

function renderStack(event: EventOf<'stack'>, style: Style, width: number): string {
  const { occasion, hosts, resources, attention, expiresAt, unconfigured = [], warnings = [] } = event
  const facts = [
    ...(event.hourlyPrice ? [`Its running instances cost ${anHour(event.hourlyPrice)}. ${EXTRAS}`] : []),
    ...(resources.length > 0 ? [`${hosts.length > 0 ? 'It also owns' : 'It owns'} ${tally(resources)}.`] : []),
    ...(occasion === 'status' && event.createdAt ? [`Its age is ${ageOf(event.createdAt)}.`] : []),
    ...(expiresAt ? [`It expires at ${expiresAt.replace(/\.\d+Z$/, 'Z')}; "muster reap" removes it after that.`] : []),
  ]
  const paragraphs = [
    [
      (occasion === 'failed' || occasion === 'interrupted' || unconfigured.length > 0 ? style.warn : style.bold)(
        headline(event),
      ),
    ],
    hosts.length > 0 ? indented(hostLines(event, style, width - 2)) : [],
    facts,
    rollFacts(event).map(style.warn),
    planLines(attention, style),
    warnings.map((warning) => style.warn(printable(warning))),
    event.urls.map((url) => style.bold(printable(`URL: ${url}`))),
  ]
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')
}

function renderStacks({ regions, stacks }: EventOf<'stacks'>, style: Style): string {
  if (stacks.length === 0) return `There is no stack in ${regions.join(', ')}.`
  const priced = stacks.some(({ hourlyPrice }) => hourlyPrice) ? 'INSTANCES/HOUR' : ''
  const rows = stacks.map(({ stack, hosts, resources, expiresAt, createdAt, hourlyPrice }) => [
    stack,
    `${hosts.length}`,
    `${hosts.filter(({ state }) => state === 'running').length}`,
    expiresAt?.replace(/\.\d+Z$/, 'Z') ?? 'never',
    createdAt ? ageOf(createdAt) : '-',
    hourlyPrice ? money(hourlyPrice) : priced && '-',
    tally(resources),
    hosts.some(({ rolling }) => rolling) ? 'a roll is under way' : '',
  ])
  const [heading = '', ...lines] = columns([
    ['STACK', 'INSTANCES', 'RUNNING', 'EXPIRES', 'AGE', priced, 'ALSO OWNS', ''],
    ...rows,
  ])
  return [style.bold(`Stacks in ${regions.join(', ')}`), '', ...indented([style.dim(heading), ...lines])].join('\n')
}

function renderDown(event: EventOf<'down'>, style: Style): string {
  const { handedOver } = event
  const unknown = [
    style.warn('These tasks were handed to Ansible. muster cannot see what they made, and has not removed it:'),
    ...indented(handedOver.map(printable)),
  ]
  return [...downLines(event, style), ...(handedOver.length > 0 ? unknown : [])].join('\n')
}

function downLines({ stack, regions, removed, left, handedOver }: EventOf<'down'>, style: Style): string[] {
  const where = regions.join(', ')
  if (left.length > 0) {
    const lines = left.map(({ kind, name, id, reason }) => printable(`${kind} ${name} (${id}): ${reason}`))
    return [style.warn(`Stack ${stack} still has ${tally(left)}:`), ...indented(lines)]
  }
  if (handedOver.length > 0) return [`Stack ${stack} owns nothing more in ${where}.`]
  if (removed === 0) return [`Stack ${stack} has nothing to remove in ${where}.`]
  return [style.ok(`Stack ${stack} is down: nothing is left in ${where}.`)]
}
