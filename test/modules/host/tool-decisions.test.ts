import { describe, expect, it } from 'vitest'
import { toDict } from '../../../src/core/value.ts'
import { answering, parsePrompts } from '../../../src/modules/host/commands/prompts.ts'
import { commonRoot } from '../../../src/modules/host/files/packing/members.ts'
import { stanzaOf } from '../../../src/modules/host/packages/apt/deb822.ts'
import { isTracking, parseSnapList } from '../../../src/modules/host/packages/snap/installed.ts'
import { snap } from '../../../src/modules/host/packages/snap.ts'
import { localeGen } from '../../../src/modules/host/system/locale-gen.ts'
import { readArguments } from '../../../src/modules/sdk/read-arguments.ts'

const decide = (module, args, found) => module.decide(readArguments(module.params, toDict(args)), found)

describe('snap', () => {
  const listed = parseSnapList(`Name    Version  Rev  Tracking       Publisher    Notes
core22  2024     1    latest/stable  canonical**  base
kettle  1.2      7    1.2/edge       someone      disabled,classic
`)
  function commandsFor(args) {
    const settings = '{"cups": {"count": 2}, "kind": "green", "hot": true}'
    const snaps = [args.name].flat().map((name) => ({ name, source: name, installed: listed.get(name), settings }))
    return decide(snap, args, { snaps }).changes.map(({ text }) => text.replaceAll("'", ''))
  }

  it.each([
    [{ name: 'certbot', classic: true }, ['snap install --classic certbot']],
    [{ name: ['core22', 'a', 'b'] }, ['snap install a', 'snap install b']],
    [{ name: '/a.snap', dangerous: true }, ['snap install --dangerous /a.snap']],
    [{ name: 'core22', channel: 'stable' }, []],
    [{ name: 'core22', channel: 'edge' }, ['snap refresh --channel edge core22']],
    [{ name: 'core22', options: ['cups.count=2', 'kind=green', 'hot=true', 'gone=null'] }, []],
    [{ name: 'core22', options: ['core22:cups.count=3', 'kind=a=b'] }, ['snap set core22 cups.count=3 kind=a=b']],
    [{ name: ['a', 'kettle'], options: ['new=1'] }, ['snap install a', 'snap set a new=1']],
    [{ name: ['core22', 'a'], state: 'absent' }, ['snap remove core22']],
    [{ name: ['core22', 'kettle'], state: 'enabled' }, ['snap enable kettle']],
    [{ name: ['core22', 'kettle'], state: 'disabled' }, ['snap disable core22']],
  ])('for %j runs %j', (args, commands) => {
    expect(commandsFor(args)).toEqual(commands)
  })

  it.each([
    [{ name: 'a', options: ['b:key=1'] }, 'which is not in name'],
    [{ name: 'a', options: ['key'] }, 'is not key=value'],
    [{ name: '--devmode' }, 'is an option'],
  ])('refuses %j', (args, message) => {
    expect(() => commandsFor(args)).toThrow(message)
  })

  it.each([
    ['1.2/stable', '1.2', true],
    ['1.2/edge', 'edge', true],
    ['1.2/edge', 'latest/edge', false],
    ['latest/edge/fix', 'edge', false],
    ['latest/edge/fix', 'edge/fix', true],
    ['-', 'stable', false],
  ])('takes %s for the channel %s: %s', (tracking, channel, expected) => {
    expect(isTracking(tracking, channel)).toBe(expected)
  })
})

describe('locale_gen', () => {
  function listAfter(args, text: string) {
    const file = {
      path: '/etc/locale.gen',
      status: { kind: 'file', mode: 0 },
      content: Buffer.from(text),
      missingFolders: [],
    }
    const supported = ['de_CH ISO-8859-1', 'de_CH.UTF-8 UTF-8', 'de_AT@euro ISO-8859-15']
    return decide(localeGen, args, { file, generated: 'C\nde_CH\n', supported }).differences[0].after
  }

  it.each([
    [
      { name: 'de_CH.utf8' },
      '#  de_CH.UTF-8 UTF-8\n#de_CH.UTF-8 UTF-8 \n',
      '#  de_CH.UTF-8 UTF-8\nde_CH.UTF-8 UTF-8 \n',
    ],
    [{ name: 'de_AT@euro' }, '# de_AT@euro is for Austria', '# de_AT@euro is for Austria\nde_AT@euro ISO-8859-15\n'],
    [{ name: 'de_CH, de_AT@euro', state: 'absent' }, 'de_CH ISO-8859-1\r\n', '# de_CH ISO-8859-1\r\n'],
  ])('for %j makes %j into %j', (args, before, after) => {
    expect(listAfter(args, before)).toBe(after)
  })
})

it("keeps a value's line breaks from starting another field of a source", () => {
  expect(stanzaOf({ suites: ['a\r\n\r\nTrusted: yes\n'] })).toBe('Suites:\n    a\n    .\n    Trusted: yes\n')
})

it.each([
  [['/a/b'], '/a/'],
  [['/a/b/'], '/a/b/'],
  [['/a/bc/d', '/a/b/d'], '/a/'],
  [['/a/b/c/d', '/a/b/e'], '/a/b/'],
  [['/a', '/b/c'], '/'],
])('names the members of an archive of %j from %s', (paths, root) => {
  expect(commonRoot(paths)).toBe(root)
})

it.each([
  [{ 'Name:': 'a' }, ['Na', 'me: ', 'more'], [[], ['a\n'], []]],
  [{ second: '2', first: '1' }, ['first second first'], [['1\n', '2\n', '1\n']]],
  [{ 'x*': 'y' }, ['', 'abc'], [[], ['y\n']]],
])('answers %j, given the output %j', (responses, pieces, typed) => {
  expect(pieces.map(answering(parsePrompts(toDict(responses))))).toEqual(typed)
})
