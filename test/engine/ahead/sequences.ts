// Random tasks that get in each other's way: few names, links among them, and owners who come and go.
import fc from 'fast-check'

/** A sequence keeps to one of these, in which several names lead to one file. */
const NEIGHBOURHOODS = [
  ['f', 'to-f'],
  ['f', 'to-f', "it's", 'new/f'],
  ['g', 'hard', 'f'],
  ['d', 'd/f', 'to-d/f', 'to-d'],
  ['d/e', 'd/e/f', 'to-d/e/f', 'd/../f', 'f'],
]

const text = fc.constantFrom('one', 'two', 'three')
const owner = fc.constantFrom('root', 'ubuntu', '{{ who }}', '{{ id }}')
const attributes = { mode: fc.constantFrom('0644', '0600', '0755', '0000', '2775', 'g+w'), owner }
const state = (...states: string[]) => fc.constantFrom(...states)
const rarely = (arbitrary) => fc.oneof({ weight: 7, arbitrary: fc.constant(undefined) }, arbitrary)
const some = (required, optional = {}) =>
  fc.record({ ...required, ...Object.fromEntries(Object.entries(optional).map(([key, each]) => [key, rarely(each)])) })

const onPath = (path, src) =>
  fc.oneof(
    some({ file: some({ path, state: state('directory', 'touch', 'absent') }, attributes) }),
    some({ file: some({ path, ...attributes }) }),
    some({ file: some({ path }) }),
    some({ file: some({ path, src, state: state('link', 'hard'), force: fc.boolean() }, { owner }) }),
    some({ file: some({ path, recurse: fc.constant(true), owner }) }),
    some({ copy: some({ dest: path, content: text, follow: fc.boolean() }, { ...attributes, force: fc.boolean() }) }),
    some({ template: some({ dest: path, src: fc.constant('page.j2') }, attributes) }),
    some({
      lineinfile: some({ path, line: text, create: fc.constant(true) }, { state: state('absent'), ...attributes }),
    }),
    some({ blockinfile: some({ path, block: text, create: fc.boolean() }) }),
    some({ replace: some({ path, regexp: text, replace: text }) }),
    some({ stat: some({ path, follow: fc.boolean() }) }),
    some({ slurp: some({ src: path }) }),
  )

const user = some({
  name: fc.constant('{{ who }}'),
  uid: fc.constant('{{ id }}'),
  create_home: fc.constant(false),
  state: state('present', 'present', 'absent'),
})

function stepsAmong(names: string[]) {
  const path = fc.constantFrom(...names).map((name) => `{{ base }}/${name}`)
  const looped = fc.tuple(onPath(fc.constant('{{ item }}'), path), fc.array(path, { minLength: 2, maxLength: 4 }))
  const action = fc.oneof(
    { weight: 20, arbitrary: onPath(path, path) },
    { weight: 3, arbitrary: looped.map(([task, loop]) => ({ ...task, loop })) },
    { weight: 2, arbitrary: some({ user }) },
    onPath(fc.constant('{{ chosen }}'), path),
    some({ set_fact: some({ chosen: path }) }),
    some({ shell: path.map((each) => `echo more >> "${each}"`) }),
  )
  const keywords = { when: fc.constantFrom('last is changed', 'last is not changed'), check_mode: fc.constant(true) }
  return fc.array(some({ action, host: fc.constantFrom('a', 'b') }, keywords), { minLength: 12, maxLength: 20 })
}

export const sequence = fc.record({
  steps: fc.constantFrom(...NEIGHBOURHOODS).chain(stepsAmong),
  bothHosts: fc.constantFrom(true, false, false),
  become: fc.constantFrom(true, true, true, false),
})

const FIRST_ID = 20_000

/** A play in a folder of its own. Each task is for one host, so that the order of all work is fixed. */
export function playOf({ steps, bothHosts, become }, index: number) {
  const base = `/srv/runs/${index}`
  const tasks = steps.map(({ action, host, when, check_mode }) => ({
    ...action,
    check_mode,
    when: [...(bothHosts ? [`inventory_hostname == '${host}'`] : []), ...(when ? [when] : [])],
    register: 'last',
  }))
  const start = { set_fact: { chosen: `${base}/f`, last: { changed: false } } }
  const vars = { base, who: `user${index}`, id: FIRST_ID + index }
  return {
    hosts: bothHosts ? 'a:b' : 'a',
    gather_facts: false,
    become,
    ignore_errors: true,
    vars,
    tasks: [start, ...tasks],
  }
}

/** The files belong to an id that has no name until its play adds the user. */
export const setUp = (count: number) => `rm -rf /srv/runs
sed -i '/^user[0-9]/d' /etc/passwd /etc/shadow /etc/group /etc/gshadow
for index in $(seq 0 ${count - 1}); do
  mkdir -p /srv/runs/$index/d; cd /srv/runs/$index; echo one | tee f g > d/f; ln -s f to-f; ln -s d to-d; ln g hard
  chown ubuntu . d; chown $((${FIRST_ID} + index)) f g d/f
done`
