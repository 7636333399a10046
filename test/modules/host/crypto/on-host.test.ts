import { X509Certificate } from 'node:crypto'
import { dirname } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { holdsSecret } from '../../../../src/secrets/secrets.ts'
import { canStartHosts } from '../../../support/hosts.ts'
import { oldOpenSsl } from '../../../support/tools/needs.ts'
import { unlessUnavailable } from '../../../support/tools.ts'
import { useHosts } from '../../../support/use-hosts.ts'
import { tasksOn } from '../tasks.ts'

const old = (await canStartHosts()) && (await unlessUnavailable('OpenSSL 1.1.1', oldOpenSsl))

// /spies notes each command line. In /killed, a program dies when it reads a key; in /broken, it does not start.
const SET_UP = String.raw`mkdir /spies /killed /broken /srv/w
for name in openssl ssh-keygen; do
  printf '#!/bin/sh\necho %s "$@" >> /run/lines; exec /usr/bin/%s "$@"\n' $name $name > /spies/$name
  printf '#!/bin/sh\ncase "$*" in *-pubout*|-y*) kill -9 $$;; esac; exec /usr/bin/%s "$@"\n' $name > /killed/$name
  printf '#!/bin/sh\necho "cannot load its library" >&2; exit 1\n' > /broken/$name
done; chmod +x /spies/* /killed/* /broken/*`

describe.skipIf(!old)('keys and certificates on a host', () => {
  const shared = old ? { '/srv/old': dirname(dirname(old.path('openssl'))) } : {}
  const fleet = useHosts(1, { python: false, setUp: SET_UP, shared })
  let tasks: ReturnType<typeof tasksOn>
  beforeAll(() => {
    tasks = tasksOn(fleet)
  })
  afterAll(() => tasks?.close())
  const onHost = (script: string, stdin?: string) => fleet.hosts[0].run(script, stdin)

  /** Settings for a task whose programs come from this folder first. `heard` is all that the host printed. */
  function first(folder: string) {
    const { shell } = tasks.context()
    let underWay = 0
    const seen = { heard: '', trips: 0 }
    async function run(script, options) {
      const environment = new Map([['PATH', `${folder}:/usr/bin`], ...(options?.environment ?? [])])
      if (underWay++ === 0) seen.trips++
      const completed = await shell.run(script, { ...options, environment }).finally(() => underWay--)
      seen.heard += `${completed.stdout}${completed.stderr}`
      return completed
    }
    return { shell: { run }, seen }
  }

  const passphrase = `-pass:it's "é" $HOME \\n `

  /** A task of each module, on files whose names start with `stem`. */
  function chain(stem: string, kind: object) {
    const key = { privatekey_path: `${stem}.key`, privatekey_passphrase: passphrase }
    const signing = { csr_path: `${stem}.csr`, ownca_path: `${stem}.ca`, ownca_privatekey_path: `${stem}.key` }
    return [
      [
        'openssh_keypair',
        { path: `${stem}.ssh`, type: 'ecdsa', private_key_format: 'pkcs8', passphrase, comment: stem },
      ],
      ['openssl_privatekey', { path: `${stem}.key`, passphrase, format: 'auto', ...kind }],
      ['openssl_publickey', { path: `${stem}.public`, ...key }],
      ['openssl_csr', { path: `${stem}.csr`, ...key, CN: 'web', O: stem, basic_constraints: 'CA:TRUE' }],
      ['openssl_certificate', { path: `${stem}.ca`, ...key, csr_path: `${stem}.csr`, provider: 'selfsigned' }],
      [
        'x509_certificate',
        { path: `${stem}.crt`, ...signing, ownca_privatekey_passphrase: passphrase, provider: 'ownca' },
      ],
      ['openssl_pkcs12', { path: `${stem}.p12`, ...key, certificate_path: `${stem}.crt`, name: stem, passphrase }],
    ] as const
  }

  it.each([
    ['1.1.1', { size: 2048 }],
    ['1.1.1', { type: 'ECC', curve: 'secp256r1' }],
    ['3', { type: 'DSA', size: 1024 }],
    ['3', { type: 'Ed448' }],
  ])(
    'OpenSSL %s makes valid files with awkward names, and then finds them in one round trip: %j',
    async (release, kind) => {
      const stem = `-${Object.values(kind)} 'a' "é" $(touch ran) *`
      const programs = release === '3' ? '/usr/bin' : '/srv/old/bin'
      expect(await onHost(`${programs}/openssl version`)).toContain(`OpenSSL ${release}`)
      for (const [name, args] of chain(stem, kind)) {
        expect(await tasks.run(name, args, first(programs)), name).toMatchObject({ changed: true })
        const again = first(programs)
        expect({ ...(await tasks.run(name, args, again)), ...again.seen }, name).toMatchObject({
          changed: false,
          trips: 1,
        })
      }
      const onFiles = (script: string) => onHost(`read -r stem; cd /root; ${script}`, `${stem}\n`)
      expect(await onFiles('openssl req -verify -noout -in "./$stem.csr" 2>&1')).toContain('verify OK')
      const { publicKey } = new X509Certificate(await onFiles('cat "./$stem.ca"'))
      expect(new X509Certificate(await onFiles('cat "./$stem.crt"')).verify(publicKey)).toBe(true)
      expect(await onFiles('ls -A')).not.toMatch(/^(ran|\.muster)/m)
    },
  )

  it('says what OpenSSL 1.1.1 cannot sign with', async () => {
    await tasks.run('openssl_privatekey', { path: '/srv/w/ed', type: 'Ed25519' }, first('/srv/old/bin'))
    const request = tasks.run(
      'openssl_csr',
      { path: '/srv/w/ed.csr', privatekey_path: '/srv/w/ed' },
      first('/srv/old/bin'),
    )
    await expect(request).rejects.toThrow('Ed25519 keys sign only with OpenSSL 3')
  })

  it('puts no passphrase on a command line, and brings back no private key', async () => {
    const spied = first('/spies')
    const steps = chain('/srv/w/spied', { type: 'ECC', curve: 'secp384r1' })
    for (const [name, args] of [...steps, ...steps]) await tasks.run(name, args, { ...spied, diff: true })
    await tasks.run('openssl_privatekey_info', { path: '/srv/w/spied.key', passphrase }, spied)
    const lines = await onHost('cat /run/lines')
    expect(lines).toMatch(/^ssh-keygen -q/m)
    expect(lines).toMatch(/^openssl pkcs12 -export/m)
    expect(lines).not.toContain('$HOME')
    expect(spied.seen.heard).toContain('-----BEGIN PUBLIC KEY-----')
    expect(spied.seen.heard).not.toContain('PRIVATE KEY-----')
  })

  it.each([
    ['openssl_privatekey', 'Ed25519', '/killed', 'status 137'],
    ['openssl_privatekey', 'Ed25519', '/broken', 'cannot load its library'],
    ['openssh_keypair', 'ed25519', '/killed', 'could not read the key'],
    ['openssh_keypair', 'ed25519', '/broken', 'cannot load its library'],
  ])('%s keeps an %s key when its program is %s', async (name, type, programs, message) => {
    const args = { path: `/srv/w/${name}`, type, regenerate: 'full_idempotence' }
    await tasks.run(name, args)
    const before = await onHost(`cat ${args.path}`)
    await expect(tasks.run(name, args, first(programs))).rejects.toThrow(message)
    expect(await onHost(`cat ${args.path}`)).toBe(before)
  })

  it('masks a key that a task asks for', async () => {
    const path = '/srv/w/asked'
    const { privatekey } = await tasks.run('openssl_privatekey', { path, size: 1024, return_content: true })
    const { private_data } = await tasks.run('openssl_privatekey_info', { path, return_private_key_data: true })
    expect(privatekey).toBe(await onHost(`cat ${path}`))
    expect([privatekey.split('\n')[1], `${private_data.p}`].map(holdsSecret)).toEqual([true, true])
  })

  it('keeps the old key, and leaves no draft, when the new one cannot be made or placed', async () => {
    await onHost('mkdir /srv/kept')
    await tasks.run('openssl_privatekey', { path: '/srv/kept/key', type: 'Ed25519' })
    const before = await onHost('cd /srv/kept; ls -A; cat key')
    await expect(tasks.run('openssl_privatekey', { path: '/srv/kept/key', size: 7 })).rejects.toThrow('could not make')
    const stranger = { path: '/srv/kept/key', type: 'X25519', owner: 'nobody-here' }
    await expect(tasks.run('openssl_privatekey', stranger)).rejects.toThrow('invalid user')
    await expect(tasks.run('openssl_privatekey', { path: '/srv/kept', state: 'absent' })).rejects.toThrow(
      'is a directory',
    )
    expect(await onHost('cd /srv/kept; ls -A; cat key')).toBe(before)
  })

  it('gives no new key a mode that lets everyone read it, unless the task does', async () => {
    await onHost('install -m 644 /dev/null /srv/w/empty')
    await tasks.run('openssh_keypair', { path: '/srv/w/empty', type: 'ed25519', force: true })
    await tasks.run('openssl_privatekey', { path: '/srv/w/group', type: 'Ed25519', mode: 'g+r' })
    expect(await onHost('stat -c %a /srv/w/empty /srv/w/group')).toBe('600\n640\n')
  })

  it('corrects the mode of an SSH key that ssh-keygen finds too open', async () => {
    const args = { path: '/srv/w/open', type: 'ed25519', regenerate: 'full_idempotence' }
    const { fingerprint } = await tasks.run('openssh_keypair', { ...args, mode: '0644' })
    expect(await tasks.run('openssh_keypair', { ...args, mode: '0600' })).toMatchObject({ changed: true, fingerprint })
  })

  it('reads files as Windows saves them, and a key and a certificate in one file', async () => {
    const steps = chain('/srv/w/saved', { type: 'ECC', curve: 'secp256k1' }).slice(1)
    for (const [name, args] of steps) await tasks.run(name, args)
    await onHost(String.raw`cd /srv/w; cat saved.crt >> saved.key
sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' saved.key saved.public saved.csr saved.ca saved.crt`)
    for (const settings of [{}, first('/srv/old/bin')]) {
      for (const [name, args] of steps)
        expect(await tasks.run(name, args, settings), name).toMatchObject({ changed: false })
    }
    const info = await tasks.run('openssl_certificate_info', { path: '/srv/w/saved.key' })
    expect(info).toMatchObject({ subject: { commonName: 'web' }, expired: false })
  })

  it('foresees a whole chain in check mode, in which no input exists yet', async () => {
    const steps = chain('/srv/not-yet/web', {})
    for (const [name, args] of steps)
      expect(await tasks.run(name, args, { check: true }), name).toMatchObject({ changed: true })
    await expect(tasks.run(...steps[3])).rejects.toThrow('the private key /srv/not-yet/web.key does not exist')
  })

  it('keeps a certificate whose fixed end has passed, and makes none that ends before it starts', async () => {
    await tasks.run('openssl_privatekey', { path: '/srv/w/past.key', type: 'Ed25519' })
    const args = {
      path: '/srv/w/past',
      privatekey_path: '/srv/w/past.key',
      provider: 'selfsigned',
      selfsigned_not_after: '20010101000000Z',
    }
    await expect(tasks.run('x509_certificate', args)).rejects.toThrow('before it starts')
    await tasks.run('x509_certificate', { ...args, selfsigned_not_before: '19490101000000Z' })
    expect(await tasks.run('x509_certificate', args)).toMatchObject({ changed: false, notBefore: '19490101000000Z' })
  })
})
