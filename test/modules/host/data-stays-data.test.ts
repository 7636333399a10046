import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { canStartHosts } from '../../support/hosts.ts'
import { useTasks } from './tasks.ts'

// A path parameter expands `$NAME` only where NAME is set, which none of these are.
const AWKWARD = [
  '-',
  '--',
  ' ',
  '\t',
  '\n',
  "'",
  '"',
  '\\',
  '\\n',
  '$(touch ran)',
  '`touch ran`',
  ';touch ran;',
  '$1',
  '${unset}',
]
const MORE = ['*', '?', '[a]', '&', '|', '>ran', '#', '%s', '%', '=', ':', '@', '!', '{a,b}', 'é', '日本', '🙂', 'a']
const awkward = fc
  .array(fc.constantFrom(...AWKWARD, ...MORE), { minLength: 1, maxLength: 5 })
  .map((pieces) => pieces.join(''))
const settings = { seed: 20_240_229, numRuns: 14, endOnFailure: true }

// /bin/sh is dash on Debian and Ubuntu, and bash on Amazon Linux and the RHEL family.
describe.skipIf(!(await canStartHosts())).each(['dash', 'bash'])('paths and values stay data under %s', (shell) => {
  // Relative paths count from the home folder, so it starts empty but for the key.
  const { fleet, tasks } = useTasks(`rm -f /root/.bashrc /root/.profile; ln -sf ${shell} /bin/sh`)

  /** Every path in the home folder, with a file's text or a link's target, as read without muster. */
  async function home() {
    const listing = await fleet.hosts[0].run(String.raw`cd /root
find . -mindepth 1 -name .ssh -prune -o -printf '%P\0%l' \( -type f -exec cat {} \; -o -true \) -printf '\0'`)
    return Object.fromEntries([...listing.matchAll(/([^\0]*)\0([^\0]*)\0/g)].map(([, path, text]) => [path, text]))
  }

  async function converges(name: string, args) {
    expect(await tasks.run(name, args), name).toMatchObject({ changed: true })
    expect(await tasks.run(name, args), `${name} again`).toMatchObject({ changed: false })
  }

  it('in the file modules', async () => {
    const property = fc.asyncProperty(awkward, awkward, awkward, async (folder, name, value) => {
      const [file, link, copy] = [`${folder}/${name}`, `${folder}/${name}.link`, `${folder}.copy`]
      const line = `${value.replaceAll('\n', '')}.`
      await converges('file', { path: folder, state: 'directory', mode: '0750' })
      await converges('copy', { dest: file, content: `${value}\n`, validate: 'test -s %s' })
      await converges('lineinfile', { path: file, line })
      await converges('file', { path: link, src: name, state: 'link' })
      await converges('copy', { src: `${folder}/`, dest: copy, remote_src: true })
      await converges('file', { path: folder, recurse: true, owner: 'ubuntu' })

      const text = `${value}\n${line}\n`
      const tree = (root: string) => ({ [root]: '', [`${root}/${name}`]: text, [`${root}/${name}.link`]: name })
      expect(await home()).toEqual({ ...tree(folder), ...tree(copy) })
      expect((await tasks.run('slurp', { src: link })).content).toBe(Buffer.from(text).toString('base64'))
      expect((await tasks.run('stat', { path: link })).stat).toMatchObject({ path: link, lnk_target: name })
      expect((await tasks.run('find', { paths: [folder] })).files).toMatchObject([{ path: file }])

      for (const path of [folder, copy]) await converges('file', { path, state: 'absent' })
      expect(await home()).toEqual({})
    })
    await fc.assert(property, settings)
  })

  it('in commands and archives', async () => {
    const property = fc.asyncProperty(awkward, awkward, async (name, value) => {
      const [folder, archive] = [`${name}.d`, `${name}.tar`]
      await converges('file', { path: folder, state: 'directory' })
      const printed = await tasks.run('command', { argv: ['printf', '<%s>', value], chdir: folder })
      expect(printed.stdout).toBe(`<${value}>`)
      await tasks.run('shell', { cmd: 'cat > given', stdin: value, stdin_add_newline: false, chdir: folder })
      await tasks.run('command', { argv: ['tar', '-cf', `../${archive}`, '--remove-files', 'given'], chdir: folder })
      await converges('unarchive', { src: archive, dest: folder, remote_src: true, owner: 'ubuntu' })
      await converges('file', { path: archive, state: 'absent' })
      expect(await home()).toEqual({ [folder]: '', [`${folder}/given`]: value })
      await converges('file', { path: folder, state: 'absent' })
    })
    await fc.assert(property, { ...settings, numRuns: 6 })
  })
})
