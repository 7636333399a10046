import { createHash, randomBytes } from 'node:crypto'
import { createReadStream, readFileSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { PassThrough, Readable } from 'node:stream'
import { Vault } from 'ansible-vault'
import { beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { Unreachable } from '../../../src/core/errors.ts'
import { observePath } from '../../../src/modules/host/shared/observe-path.ts'
import { writeFile } from '../../../src/modules/host/shared/write-file.ts'
import { hostOf } from '../../../src/modules/sdk/host.ts'
import { applyChange } from '../../../src/modules/sdk/host-module.ts'
import { folder, muster, startMuster } from '../../support/cli.ts'
import { canStartHosts, startHosts, type TestHost } from '../../support/hosts.ts'
import { PATIENTLY } from '../../support/patience.ts'
import { tasksOn, useTasks } from './tasks.ts'

const MEGABYTE = 1024 * 1024

describe.skipIf(!(await canStartHosts()))('replacing a file', () => {
  const setUp = 'mkdir /small /srv/t; mount -t tmpfs -o size=64k none /small'
  const { fleet, tasks } = useTasks(setUp, { large: randomBytes(3 * MEGABYTE) })
  let host: TestHost
  beforeAll(() => {
    host = fleet.hosts[0]
  })
  beforeEach(() => host.run('for each in /small /srv/t; do rm -rf $each/*; echo old > $each/file; done').then(() => {}))

  const expectUntouched = async (folder: string) =>
    expect(await host.run(`ls -A ${folder}; cat ${folder}/file`)).toBe('file\nold\n')

  async function write(size: number, stream: Readable) {
    const target = hostOf(tasks.context())
    return applyChange(target, writeFile(await observePath(target, '/srv/t/file'), { size, open: () => stream }))
  }

  it('refuses to write over a link to a folder, and leaves nothing in that', async () => {
    await host.run('ln -sfn t /srv/to-t')
    await expect(tasks.run('copy', { dest: '/srv/to-t', content: 'new' })).rejects.toThrow(
      'could not write /srv/to-t: it leads to a directory',
    )
    await expectUntouched('/srv/t')
  })

  it('gives the mode that was asked for where a default ACL or a set-gid folder would give another', async () => {
    // As `setfacl -d -m u::rwx,g::rwx,o::rwx` would store it.
    const entries = [1, 4, 32].map((tag) => `${tag.toString(16).padStart(2, '0')}000700ffffffff`).join('')
    const setAcl = `import os; os.setxattr('/srv/t/open', 'system.posix_acl_default', bytes.fromhex('02000000${entries}'))`
    const other = await startHosts(1, { setUp: `mkdir -p -m 2755 /srv/t/open; python3 -c "${setAcl}"` })
    const there = tasksOn(other)
    onTestFinished(() => there.close().then(other.stop))
    expect(await there.run('copy', { dest: '/srv/t/open/f', content: 'text', mode: '0600' })).toMatchObject({
      mode: '0600',
    })
    expect(await there.run('file', { path: '/srv/t/open/d', state: 'directory', mode: '0750' })).toMatchObject({
      mode: '0750',
    })
    expect(await other.hosts[0].run('cd /srv/t/open; touch plain; stat -c %a f d plain')).toBe('600\n750\n666\n')
  })

  it("edits and reads a file that is larger than a command's output may be", async () => {
    await host.run(`yes ${'x'.repeat(999)} | head -c 34000000 > /srv/t/file`)
    await tasks.run('lineinfile', { path: '/srv/t/file', line: 'last' })
    const read = Buffer.from((await tasks.run('slurp', { src: '/srv/t/file' })).content, 'base64')
    expect([read.length, read.subarray(-7).toString()]).toEqual([34_000_005, 'x\nlast\n'])
  })

  it.each([
    ['copy', { src: 'large', dest: '/small/file' }],
    ['lineinfile', { line: 'x'.repeat(100_000), path: '/small/file', backup: true }],
    ['copy', { src: '/bin/bash', remote_src: true, dest: '/small/file' }],
  ])('leaves the old one whole when %s fills the disk', async (name, args) => {
    await expect(tasks.run(name, args)).rejects.toThrow(/could not write \/small\/file: .*No space left/)
    await expectUntouched('/small')
  })

  it('leaves the old one whole when the connection drops', async () => {
    const stream = new PassThrough()
    stream.write(Buffer.alloc(MEGABYTE))
    const writing = write(2 * MEGABYTE, stream).catch((error) => error)
    await vi.waitFor(() => host.run('test -s /srv/t/.muster-*'), PATIENTLY)
    await host.dropConnections()
    expect(await writing).toBeInstanceOf(Unreachable)
    await vi.waitFor(() => expectUntouched('/srv/t'), PATIENTLY)
  })

  it('leaves the old one whole when the source ends early', async () => {
    await expect(write(100, Readable.from([Buffer.from('short')]))).rejects.toThrow('did not arrive whole')
    await expectUntouched('/srv/t')
  })

  it('leaves the old one whole when the owner does not exist', async () => {
    await expect(tasks.run('copy', { content: 'new', dest: '/srv/t/file', owner: 'nobody-here' })).rejects.toThrow(
      'nobody-here',
    )
    await expectUntouched('/srv/t')
  })

  it('keeps every backup, however quickly they follow each other', async () => {
    for (const content of ['1\n', '2\n', '3\n', '4\n']) {
      await tasks.run('copy', { content, dest: '/srv/t/file', backup: true })
    }
    expect(await host.run('sort /srv/t/*~')).toBe('1\n2\n3\nold\n')
  })

  it('writes to a bind mount only with unsafe_writes', async () => {
    await host.run('touch /mnt/bound; mount --bind /srv/t/file /mnt/bound')
    await expect(tasks.run('copy', { content: 'new', dest: '/mnt/bound' })).rejects.toThrow('busy')
    await expectUntouched('/srv/t')
    await tasks.run('copy', { content: 'new', dest: '/mnt/bound', unsafe_writes: true })
    expect(await host.run('cat /srv/t/file; ls -A /mnt')).toBe('newbound\n')
  })

  it('edits small and large files of any bytes without harming the rest', async () => {
    const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))
    for (const bytes of [everyByte, everyByte.subarray(1), Buffer.concat(Array(50).fill(everyByte))]) {
      await host.run('cat > /srv/t/file', bytes)
      await tasks.run('lineinfile', { path: '/srv/t/file', line: 'é', insertbefore: 'BOF' })
      expect(await host.run('base64 -w0 /srv/t/file')).toBe(
        Buffer.concat([Buffer.from('é\n'), bytes]).toString('base64'),
      )
    }
  })

  it.each([
    ['copy', { content: 'new\n', dest: '/srv/t/file' }, { path: '/srv/t/file', before: 'old\n', after: 'new\n' }],
    ['lineinfile', { line: 'more', path: '/srv/t/file' }, { before: 'old\n', after: 'old\nmore\n' }],
    ['file', { path: '/srv/t/file', mode: '0600' }, { before: 'mode: 0644\n', after: 'mode: 0600\n' }],
    ['file', { path: '/srv/t/file', state: 'absent' }, { before: 'state: file\n', after: 'state: absent\n' }],
    ['copy', { content: 'a\0b', dest: '/srv/t/file' }, { note: expect.stringContaining('binary') }],
    ['copy', { src: 'large', dest: '/srv/t/file' }, { note: expect.stringContaining('larger') }],
  ])('shows under --check --diff what %s %j would do', async (name, args, difference) => {
    expect(await tasks.run(name, args, { check: true, diff: true })).toMatchObject({
      changed: true,
      differences: [difference],
    })
    await expectUntouched('/srv/t')
  })

  it('loses no edit when many hosts delegate to the same file', async () => {
    const edit = (line: string) => ({ lineinfile: { path: '/srv/t/file', line }, delegate_to: 'h1' })
    const tasks = [edit('{{ inventory_hostname }}'), { ...edit('{{ inventory_hostname }}{{ item }}'), loop: [1, 2] }]
    const cwd = folder({
      many: '[many]\nx[a:f]\n',
      'site.yml': JSON.stringify([{ hosts: 'many', gather_facts: false, become: true, tasks }]),
    })
    const { exit, output } = await muster(['run', '-i', fleet.inventory, '-i', 'many', 'site.yml'], { cwd })
    expect(exit, output).toBe(0)
    const lines = [...'abcdef'].flatMap((name) => [`x${name}`, `x${name}1`, `x${name}2`])
    expect((await host.run('cat /srv/t/file')).trim().split('\n').sort()).toEqual(['old', ...lines])
  })

  it('decrypts a vault, and keeps it out of --diff', async () => {
    const tasks = ['copy', 'template'].map((name) => ({ [name]: { src: 'parts/sealed', dest: `/srv/t/${name}` } }))
    const assemble = { src: 'parts', dest: '/srv/t/assemble', remote_src: false }
    const cwd = folder({
      password: 'open sesame',
      'parts/sealed': await new Vault({ password: 'open sesame' }).encrypt('first secret\nsecond secret\n'),
      'site.yml': JSON.stringify([
        { hosts: 'fleet', gather_facts: false, become: true, tasks: [...tasks, { assemble }] },
      ]),
    })
    const { exit, output } = await muster(
      ['run', '-i', fleet.inventory, '--diff', '--vault-password-file', 'password', 'site.yml'],
      { cwd },
    )
    expect(exit, output).toBe(0)
    expect(output.match(/comes from a vault/g)).toHaveLength(3)
    expect(output).not.toContain('secret')
    expect(await host.run('cd /srv/t; cat copy template assemble')).toBe('first secret\nsecond secret\n'.repeat(3))
  })

  it('streams 500 MB in bounded memory', async () => {
    const cwd = folder({
      huge: randomBytes(MEGABYTE),
      'site.yml': '[{hosts: fleet, gather_facts: false, become: true, tasks: [copy: {src: huge, dest: /srv/t/file}]}]',
    })
    truncateSync(join(cwd, 'huge'), 500 * MEGABYTE)
    const { child, finished } = startMuster(['run', '-i', fleet.inventory, 'site.yml'], { cwd })
    let peak = 0
    const watch = setInterval(() => {
      const [, kilobytes = 0] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8')) ?? []
      peak = Math.max(peak, Number(kilobytes) * 1024)
    }, 50)
    child.on('exit', () => clearInterval(watch))
    const { exit, output } = await finished
    expect(exit, output).toBe(0)
    expect(peak).toBeGreaterThan(0)
    expect(peak).toBeLessThan(250 * MEGABYTE)
    const hash = createHash('sha1')
    for await (const chunk of createReadStream(join(cwd, 'huge'))) hash.update(chunk)
    expect(await host.run('sha1sum < /srv/t/file')).toBe(`${hash.digest('hex')}  -\n`)
  })
})
