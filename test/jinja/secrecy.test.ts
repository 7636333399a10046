import { createHash } from 'node:crypto'
import fc from 'fast-check'
import { beforeEach, describe, expect, test, vi } from 'vitest'

/** The list of secrets lasts as long as its module, and one test's must not mask for the next. */
async function fresh() {
  vi.resetModules()
  const [secrets, { maskValue }, { scopeOf, written }, { resolve }, { toText }, { loadYaml }] = await Promise.all([
    import('../../src/secrets/secrets.ts'),
    import('../../src/report/mask.ts'),
    import('./scope.ts'),
    import('../../src/jinja/index.ts'),
    import('../../src/python/text.ts'),
    import('../../src/yaml/load.ts'),
  ])
  const evaluate = (template, yaml) => resolve(written(template), scopeOf(yaml, { folder: '/' }))
  const masked = (value, upTo?) => toText(maskValue(value, upTo))
  const vault = (yaml) => secrets.keepVaultValue([...loadYaml(yaml, { file: 'vault.yml' }).values()])
  return { ...secrets, evaluate, masked, vault, scopeOf, written, resolve, toText }
}

const VAULT = `
word: Zq7xKv9TwLm3
phrase: Jumbo Vexed Quartz
odd: 'Qä\\z"''x: #7Kw'
pin: 918273645
small: 22
packed: '{"password": "Hy6tRf4e", "Kk9Jj8": 71625344}'
keyed: {Wx5Yz6Ab: true, name: true}
address: "pg://app:Tr0ub4dor@{{ host }}/{{ missing | default('Fa11back') }}"
`
const PLAIN = `
host: db.example.test
users: [{name: alice, uid: 1001, pw: Zq7xKv9TwLm3}, {name: robert, uid: 1002, pw: Zq7xKv9TwLm3}]
lazy: {pw: "{{ word }}", size: "{{ word | length }}", never: "{{ 1 / 0 }}", host: "{{ host }}"}
later: {pw: "{{ word }}", list: ["{{ phrase }}"]}
conf: "host=db.example.test\\npw=Zq7xKv9TwLm3\\nmode=strict"
`

describe('with a vault', () => {
  let muster: Awaited<ReturnType<typeof fresh>>
  const evaluate = (template) => muster.evaluate(template, VAULT + PLAIN)
  const shown = (template) => muster.masked(evaluate(template))
  beforeEach(async () => {
    muster = await fresh()
    muster.vault(VAULT)
  })

  test.for([
    ['{{ word | upper }}', '********'],
    ['{{ word[2:9] }}-x', '********-x'],
    ['{{ word[::-1] }}', '********'],
    ['{{ word.swapcase().encode().hex() }}', '********'],
    ['{{ word.encode("utf-16") | b64encode }}', '********'],
    ['{{ word | list | join("-") }}', '********'],
    ['{{ word | list | reverse | map("upper") | join }}', '********'],
    ['{{ word | batch(6) | first }}', `[${Array(6).fill("'********'").join(', ')}]`],
    ['{{ word | wordwrap(3) }}', '********'],
    ['{% for c in word %}{{ c }}.{% endfor %}', '********'],
    ['{% for w in phrase.split() %}<{{ w | lower }}>{% endfor %}', '<********><********><********>'],
    ['{% filter upper %}a {{ word }}{% endfilter %}', '********'],
    ['{{ "%.8s" % word }}', '********'],
    ['{{ "{pw:.8}".format_map(lazy) }}', '********'],
    ['{{ later | to_json | b64encode }}', '********'],
    ['{{ later.list | string | b64encode }}', '********'],
    ['{{ word | regex_replace("^(......)(.*)$", "\\1\\2 \\2") }}', '******** ********'],
    ['{{ lookup("pipe", "echo " ~ word ~ " | tr a-z A-Z") }}', '********'],
    ['{{ {"p": odd, "h": host} | to_json }}', '{"p": "********", "h": "db.example.test"}'],
    ['a {{ [odd] }}', "a ['********']"],
    ['{{ pin }}', '********'],
    ['{{ pin * 2 + 1 }} {{ -pin }} {{ pin / 7 }}', '******** -******** ********'],
    ['{{ "{:,}".format(pin) }}', '********'],
    ['{{ lookup("sequence", "count=2 start=" ~ pin) }}', '********,********'],
    ['{{ pin }}{{ pin }}', '********'],
    ['{{ packed | from_json }}', "{'password': '********', '********': '********'}"],
    ['{{ {word: 1, phrase: 2, "********": 3} }}', "{'******** (2)': 1, '******** (3)': 2, '********': 3}"],
    ['{{ keyed }}', "{'********': True, 'name': True}"],
    ['{{ address }}', '********db.example.test/********'],
  ])('%s is shown as %s', ([template, expected]) => {
    expect(shown(template)).toBe(expected)
  })

  test.for([
    ['{{ users | map(attribute="name") | map("upper") | join(",") }}', 'ALICE,ROBERT'],
    ['{{ users | join("", attribute="name") }} {{ users | sum(attribute="uid") }}', 'alicerobert 2003'],
    ['{{ users[0] | dict2items | first }}', "{'key': 'name', 'value': 'alice'}"],
    ['{{ users | json_query("[].name") }}', "['alice', 'robert']"],
    ['{{ "%(name)s has %(uid)d" % users[0] }}', 'alice has 1001'],
    ['{{ "{host} {size}".format_map(lazy) }}', 'db.example.test 12'],
    ['{{ host | default(word) }}', 'db.example.test'],
    ['{{ (word * 100) | length }} {{ word is string }} {{ small }}', '1200 True 22'],
    ['{{ 19182736450 }}', '19182736450'],
    ['{{ conf.splitlines() }}', "['host=db.example.test', 'pw=********', 'mode=strict']"],
    ['{{ conf | upper }}', 'HOST=DB.EXAMPLE.TEST\n********\nMODE=STRICT'],
    ['{{ conf | b64encode | b64decode }}', 'host=db.example.test\npw=********\nmode=strict'],
    ['{{ ("https://" ~ host ~ "/" ~ word) | urlsplit("hostname") }}', 'db.example.test'],
    ['{{ {"a": none, "b": word} | to_nice_yaml }}', 'a: null\nb: ********\n'],
  ])('%s leaves what is plain in sight', ([template, expected]) => {
    expect(shown(template)).toBe(expected)
  })

  test('a piece that an error quotes is masked', () => {
    const thrown = () => evaluate('{{ ("{" ~ phrase.replace(" ", ":") ~ "}").format() }}')
    expect(thrown).toThrow('Jumbo')
    expect(muster.holdsSecret('Jumbo')).toBe(true)
  })

  test('what is derived is of the same kind, and is not among the secrets that were given', () => {
    muster.keepSecret('Jumbo Vexed Quartz', 'credential')
    const given = [...muster.secrets().keys()]
    expect(muster.masked(evaluate('{{ word | upper }} {{ phrase | upper }}'), 'credential')).toBe(
      'ZQ7XKV9TWLM3 ********',
    )
    expect([...muster.secrets().keys()]).toEqual(given)
    expect(given).toEqual(['Zq7xKv9TwLm3', 'Jumbo Vexed Quartz', expect.any(String), expect.stringContaining('Hy6t')])
  })

  test('a secret of megabytes is masked', () => {
    const big = 'x'.repeat(3_000_000)
    muster.keepSecret(big, 'vault')
    const scope = muster.scopeOf()
    scope.variables.set('big', big)
    const text = muster.resolve(muster.written('<{{ big }}> <{{ big[1:] | b64encode }}>'), scope)
    expect(muster.masked(text)).toBe('<********> <********>')
  })
})

const STEPS = `upper; lower; title; reverse; b64encode; hash("md5"); to_uuid; urlencode; quote; to_json; to_yaml; pprint
regex_escape; escape; comment; center(60); indent(2, true); wordwrap(7); truncate(12, true, "", 0); replace("a", "/")
regex_replace("(.)(.)", "\\2\\1"); regex_findall(".{1,5}") | join(" "); list | join(":"); list | sort | join
split(" ") | reverse | join("_"); batch(2) | map("join") | join(","); map("upper") | join; string`
  .split(/[;\n]/)
  .map((filter) => `@ | ${filter}`)
  .concat(['@[1:]', '@[::-1]', '@.swapcase()', '@.encode().hex()', '@.zfill(50)', '"user:" ~ @', '@ + "!"', '@ * 2'])
  .concat([
    '"<%s>" % @',
    '"{!r}".format(@)',
    '{"k": @} | to_nice_json',
    '{@: 1} | to_nice_yaml',
    '[@, "plain"] | string',
  ])

test('whatever chain of steps a secret goes through, nothing that depends on it is shown', async () => {
  const { evaluate, keepSecret, masked } = await fresh()
  let count = 0
  const newSecret = (glue) =>
    createHash('sha256').update(`${count++}`).digest('base64url').slice(0, 21).match(/.{7}/g).join(glue)
  const chains = fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 5 })
  const holds = fc.property(chains, fc.constantFrom('', ' ', '\n', 'ä', "'", '\\"'), (steps, glue) => {
    const template = `{{ ${steps.reduce((inner, step) => step.replace('@', () => `(${inner})`), 'secret')} }}`
    const [secret, ...others] = Array.from({ length: 4 }, () => newSecret(glue))
    // What other values give too, such as the padding, says nothing of this one.
    const common = others.map((other) => evaluate(template, `secret: ${JSON.stringify(other)}`)).join('\n')
    keepSecret(secret, 'vault')
    const shown = masked(evaluate(template, `secret: ${JSON.stringify(secret)}`))
    const telling = new Set(
      shown
        .replaceAll('%20', ' ')
        .match(/[a-z\d]+/gi)
        ?.filter((word) => !common.includes(word)),
    )
    // A piece of up to three characters is never masked.
    expect([...telling].join('').length, shown).toBeLessThan(4)
  })
  fc.assert(holds, { seed: 12, numRuns: 500 })
})
