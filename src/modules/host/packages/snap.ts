import { hostPath, type Script, sh } from '../../../connection/script.ts'
import type { Fields } from '../../../core/value.ts'
import { quoteWord } from '../../../words/shell-words.ts'
import type { Host } from '../../sdk/host.ts'
import { type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { pairsOf } from '../shared/program-output.ts'
import { needs, PLAIN_LANGUAGE, survey } from '../shared/survey.ts'
import { packageNames } from './package-names.ts'
import { type InstalledSnap, isTracking, parseSnapList } from './snap/installed.ts'
import { isSet, parseOption } from './snap/options.ts'

const params = {
  name: packageNames().required().describe('Snaps of the store, or `.snap` files on the host.'),
  state: oneOf('present', 'absent', 'enabled', 'disabled').default('present'),
  channel: text().describe('An installed snap that tracks another is refreshed to this one.'),
  classic: boolean().default(false),
  dangerous: boolean().default(false).describe('Install a file without checking its signatures.'),
  options: listOf(text().map(parseOption)).default([]).describe('Settings, as `key=value` or `snap:key=value`.'),
}
type Wanted = Arguments<typeof params>

interface Snap {
  /** What `snap install` is given: a name or a file. */
  readonly source: string
  readonly name: string
  readonly installed: InstalledSnap | undefined
  /** As JSON. */
  readonly settings: string
}

const isFile = (source: string) => source.endsWith('.snap')

/** Only `snap info` gives the name in a file, and the branch of a channel, which `snap list` cuts off. */
async function detailsOf(host: Host, given: string, { channel = '', options }: Wanted) {
  const { source, info, settings } = await survey(host, {
    source: sh`source=${hostPath(given)}; printf %s "$source"`,
    info: (isFile(given) || channel.includes('/')) && sh`info=$(snap info "$source") && printf %s "$info"`,
    settings:
      options.length > 0 && sh`name=$(printf %s "$info" | sed -n 's/^name: *//p'); snap get -d "\${name:-$source}"`,
  })
  const about = pairsOf(info.text.replace(/^\s.*/gm, ''), ':')
  const name = (isFile(given) && about.get('name')) || source.text
  return { source: source.text, name, tracking: about.get('tracking'), settings: settings.text }
}

const snapCommand = (words: readonly string[]): Script => sh`snap ${words}`

function running(commands: readonly string[][], fields: Fields, more: readonly string[][] = []): Decision {
  const shown = commands.map((words) => ['snap', ...words].map(quoteWord).join(' '))
  return {
    changes: [...commands, ...more].map(snapCommand),
    fields: { ...fields, cmd: shown.join('; ') || undefined },
    differences: [...shown, ...more.map(([, name]) => `snap set ${name}`)].map((note) => ({ note })),
  }
}

const unlessEmpty = (names: readonly string[]) => (names.length > 0 ? names : undefined)

function install({ channel, classic, dangerous, options }: Wanted, snaps: readonly Snap[]): Decision {
  const stray = options.find(({ snap }) => snap && !snaps.some(({ name }) => name === snap))
  if (stray) throw new ParameterError('options', `an option is for ${stray.snap}, which is not in name`)
  const isDue = ({ installed, source }: Snap) =>
    !installed || (Boolean(channel) && !isFile(source) && !isTracking(installed.tracking, channel ?? ''))
  const due = snaps.filter(isDue)
  // With these flags, snap takes one name at a time.
  const commands = due.map(({ source, installed }) => [
    ...[installed ? 'refresh' : 'install', ...(classic ? ['--classic'] : [])],
    ...(channel ? ['--channel', channel] : []),
    ...[...(dangerous && !installed ? ['--dangerous'] : []), source],
  ])
  const unset = snaps.flatMap(({ name, installed, settings }) => {
    const own = options.filter((each) => (each.snap ?? name) === name && !isSet(settings, each))
    const pairs = own.map(({ key, value }) => `${key}=${value}`)
    return pairs.length > 0 && installed?.enabled !== false ? [{ name, pairs }] : []
  })
  const fields = {
    ...{ channel: channel || 'stable', classic, snap_names: snaps.map(({ name }) => name) },
    snaps_installed: unlessEmpty(due.map(({ source }) => source)),
    options_changed: unlessEmpty(unset.flatMap(({ name, pairs }) => pairs.map((pair) => `${name}:${pair}`))),
  }
  const sets = unset.map(({ name, pairs }) => ['set', name, ...pairs])
  return running(commands, fields, sets)
}

const OTHER_STATES = {
  absent: { verb: 'remove', key: 'snaps_removed', isDue: ({ installed }: Snap) => installed !== undefined },
  enabled: { verb: 'enable', key: 'snaps_enabled', isDue: ({ installed }: Snap) => installed?.enabled === false },
  disabled: { verb: 'disable', key: 'snaps_disabled', isDue: ({ installed }: Snap) => installed?.enabled === true },
}

function alter(state: keyof typeof OTHER_STATES, snaps: readonly Snap[]): Decision {
  const { verb, key, isDue } = OTHER_STATES[state]
  const names = snaps.filter(isDue).map(({ name }) => name)
  const commands = names.map((name) => [verb, name])
  return running(commands, { [key]: unlessEmpty(names) })
}

export const snap = hostModule({
  name: 'snap',
  collections: ['community.general'],
  summary: 'Install, remove, enable, disable or configure snaps.',
  testedOnDecisionsOnly: true,
  notes: [
    'A `channel` with no track, such as `edge`, is met by that risk on any track.',
    '`snap set` takes values only on its command line, where other users of the host can see them.',
  ],
  params,

  async observe(host, wanted) {
    const { name, state, options } = wanted
    if (state !== 'present' && options.length > 0) host.warn('options are set only with state: present')
    const [{ version, list }, ...details] = await Promise.all([
      survey(host, {
        program: needs('snap', 'Install the package snapd in an earlier task.'),
        version: sh`${PLAIN_LANGUAGE}; snap version`,
        list: sh`snap list || exit`,
      }),
      ...name.map((each) => detailsOf(host, each, wanted)),
    ])
    const listed = parseSnapList(list.text)
    const snaps = details.map(({ tracking, ...snap }): Snap => {
      const installed = listed.get(snap.name)
      if (!installed && (state === 'enabled' || state === 'disabled'))
        host.warn(`the snap ${snap.name} is not installed`)
      return { ...snap, installed: installed && { ...installed, tracking: tracking ?? installed.tracking } }
    })
    return { version: pairsOf(version.text, ' '), snaps }
  },

  decide(wanted, { version, snaps }) {
    const decision = wanted.state === 'present' ? install(wanted, snaps) : alter(wanted.state, snaps)
    return { ...decision, fields: { ...decision.fields, version } }
  },
})
