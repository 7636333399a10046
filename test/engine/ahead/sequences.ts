// Random tasks that get in each other's way: few names, links among them, and owners who come and go.
import fc from 'fast-check'

const name = fc.constantFrom(
  'f',
  'f',
  'g',
  'd',
  'd/f',
  'd/f',
  'd/e',
  'd/e/f',
  'to-f',
  'to-d',
  'to-d/f',
  'hard',
  'new/f',
  'd/../f',
  "it's",
)
const path = name.map((each) => `{{ base }}/${each}`)
const text = fc.constantFrom('one', 'two', 'three')
const owner = fc.constantFrom('root', 'ubuntu', '{{ who }}', '{{ id }}')
const some = (required, optional) => fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) })
const attributes = { mode: fc.constantFrom('0644', '0600', '0755', '0000', '2775', 'g+w'), owner }
const state = (...states: string[]) => fc.constantFrom(...states)

const onPath = (path) =>
  fc.oneof(
    fc.record({ file: some({ path, state: state('directory', 'touch', 'file', 'absent') }, attributes) }),
    fc.record({
      file: some(
        { path, src: name.map((each) => `{{ base }}/${each}`), state: state('link', 'hard') },
        { force: fc.boolean(), owner },
      ),
    }),
    fc.record({ file: fc.record({ path, recurse: fc.constant(true), owner }) }),
    fc.record({
      copy: some({ dest: path, content: text }, { ...attributes, follow: fc.boolean(), force: fc.boolean() }),
    }),
    fc.record({ template: some({ dest: path, src: fc.constant('page.j2') }, attributes) }),
    fc.record({
      lineinfile: some({ path, line: text, create: fc.constant(true) }, { state: state('absent'), ...attributes }),
    }),
    fc.record({ blockinfile: fc.record({ path, block: text, create: fc.boolean() }) }),
    fc.record({ replace: fc.record({ path, regexp: text, replace: text }) }),
    fc.record({ stat: fc.record({ path, follow: fc.boolean() }) }),
    fc.record({ slurp: fc.record({ src: path }) }),
  )

const action = fc.oneof(
  { weight: 14, arbitrary: onPath(path) },
  {
    weight: 3,
    arbitrary: fc
      .tuple(onPath(fc.constant('{{ item }}')), fc.array(path, { minLength: 2, maxLength: 4 }))
      .map(([task, loop]) => ({ ...task, loop })),
  },
  { weight: 1, arbitrary: onPath(fc.constant('{{ chosen }}')) },
  { weight: 1, arbitrary: fc.record({ set_fact: fc.record({ chosen: path }) }) },
  { weight: 1, arbitrary: fc.record({ shell: path.map((each) => `echo more >> "${each}"`) }) },
  {
    weight: 1,
    arbitrary: fc.record({
      user: some(
        { name: fc.constant('{{ who }}'), uid: fc.constant('{{ id }}'), create_home: fc.constant(false) },
        { state: state('absent') },
      ),
    }),
  },
)

const rarely = (arbitrary) => fc.oneof({ weight: 7, arbitrary: fc.constant(undefined) }, arbitrary)

const step = fc.record({
  action,
  host: fc.constantFrom('a', 'a', 'b'),
  when: rarely(fc.constantFrom('last is changed', 'last is not changed')),
  check_mode: rarely(fc.constant(true)),
})

export const sequence = fc.record({
  steps: fc.array(step, { minLength: 12, maxLength: 24 }),
  bothHosts: fc.boolean(),
  become: fc.constantFrom(true, true, false),
})

/** A play in a folder of its own. Each task is for one host, so that the order of all work is fixed. */
export function playOf({ steps, bothHosts, become }, index: number) {
  const base = `/srv/runs/${index}`
  const tasks = steps.map(({ action, host, when, check_mode }) => ({
    ...action,
    check_mode,
    when: [...(bothHosts ? [`inventory_hostname == '${host}'`] : []), ...(when ? [when] : [])],
    register: 'last',
  }))
  const start = [{ set_fact: { chosen: `${base}/f`, last: { changed: false } } }]
  const vars = { base, who: `user${index}`, id: 20_000 + index }
  return {
    hosts: bothHosts ? 'a:b' : 'a',
    gather_facts: false,
    become,
    ignore_errors: true,
    vars,
    tasks: [...start, ...tasks],
  }
}

export const setUp = (count: number) => `rm -rf /srv/runs
for file in passwd shadow group gshadow subuid subgid; do [ ! -e /etc/$file ] || sed -i '/^user[0-9]/d' /etc/$file; done
for index in $(seq 0 ${count - 1}); do
  mkdir -p /srv/runs/$index/d; cd /srv/runs/$index; echo one > f; echo two > d/f; echo one > g; ln -s f to-f; ln -s d to-d; ln g hard
done; chown -hR ubuntu /srv/runs`
