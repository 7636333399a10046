import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { toDict } from '../../../../src/core/value.ts'
import { parseGrants, parsePrivileges } from '../../../../src/modules/host/databases/mysql/privileges.ts'
import { mysqlUser } from '../../../../src/modules/host/databases/mysql-user.ts'
import { parseRequest } from '../../../../src/modules/host/packages/apt/installed.ts'
import { keyServerUrl } from '../../../../src/modules/host/packages/apt/keyrings.ts'
import { fileNameFor, parsePpa, withSource } from '../../../../src/modules/host/packages/apt/sources.ts'
import { armor, readKeys } from '../../../../src/modules/host/packages/keys/openpgp.ts'
import { lockComplaint } from '../../../../src/modules/host/packages/lock.ts'
import { isInstalled, parseFrozen, rejoin } from '../../../../src/modules/host/packages/python/requirements.ts'
import { commandOf, parseTransaction } from '../../../../src/modules/host/packages/rpm/manager.ts'
import { dnfParams } from '../../../../src/modules/host/packages/rpm/params.ts'
import { readArguments } from '../../../../src/modules/sdk/read-arguments.ts'

describe('apt', () => {
  it.each(['tea-', 'tea=1.0-', 'tea cup', '~i', '?installed(tea)', 'tea=1=2', '$(tea)'])(
    'refuses the name %j',
    (name) => {
      expect(() => parseRequest(name)).toThrow('invalid package spec')
    },
  )

  it('enables a source that is there as a comment', () => {
    expect(withSource('# ours\n# deb  http://a b c # why\n', 'deb http://a b c')).toBe(
      '# ours\ndeb  http://a b c # why\n',
    )
  })

  it("keeps a password out of a file's name", () => {
    expect(fileNameFor('deb [arch=amd64 trusted=yes] https://me:secret@example.com/apt stable main')).toBe(
      'example_com_apt',
    )
  })

  it('expands a PPA', () => {
    expect(parsePpa('ppa:tea/green', 'noble')).toMatchObject({
      source: expect.stringMatching(/^deb https:\S+\/tea\/green\/ubuntu noble main$/),
      fileName: 'ppa_tea_green_noble',
    })
  })

  it.each([
    ['keys.example.com', 'http://keys.example.com:11371'],
    ['hkp://keys.example.com:80', 'http://keys.example.com:80'],
    ['hkps://keys.example.com', 'https://keys.example.com'],
  ])('finds the key server %s at %s', (server, origin) => {
    expect(keyServerUrl(server, 'AB')).toBe(`${origin}/pks/lookup?op=get&options=mr&search=0xAB`)
  })
})

describe('an OpenPGP key', () => {
  const byGpg = readFileSync(new URL('../../../differential/cases/packages/files/first.asc', import.meta.url))

  it('is armored as gpg armors it', () => {
    expect(armor(readKeys(byGpg))).toBe(byGpg.toString())
  })

  it('is not read from a part of it, and no damage makes the reader throw', () => {
    const [{ bytes }] = readKeys(byGpg)
    expect(readKeys(bytes.subarray(0, -1))).toBeUndefined()
    const survives = (at: number, byte: number) => {
      expect(() => readKeys(Buffer.from(bytes).fill(byte, at, at + 1))).not.toThrow()
    }
    fc.assert(fc.property(fc.nat(bytes.length - 1), fc.nat(255), survives), { seed: 1, numRuns: 500 })
  })
})

describe('the original yum', () => {
  it('has its transaction read, wrapped rows included', () => {
    const table = `Installing:
 a-package-with-a-very-long-name
                 x86_64   1:1.24.0-1.amzn2   amzn2-core   587 k
Updating for dependencies:
 curl            x86_64   8.3.0-1.amzn2      amzn2-core   370 k

Transaction Summary
`
    expect(parseTransaction(table).map(({ label }) => label)).toEqual([
      'a-package-with-a-very-long-name-1.24.0-1.amzn2.x86_64',
      'curl-8.3.0-1.amzn2.x86_64',
    ])
  })

  it("is told to fail for a missing name, and given none of dnf's settings", () => {
    const { text } = commandOf({ program: 'yum', args: readArguments(dnfParams, toDict({})) })
    expect(text.match(/(?<=setopt=)\w+/g)).toEqual(['exit_on_lock', 'skip_missing_names_on_install'])
  })
})

it.each([
  ['Transaction failed: Failed to obtain rpm transaction lock. Another transaction is in progress.', true],
  ['Another app is currently holding the yum lock; exiting as configured by exit_on_lock', true],
  ["error: can't create transaction lock on /var/lib/rpm/.rpm.lock (Resource temporarily unavailable)", true],
  ["error: can't create transaction lock on /var/lib/rpm/.rpm.lock (Permission denied)", false],
  ['E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)', false],
])('waits after %j: %s', (said, waits) => {
  expect(lockComplaint({ status: 1, stdout: Buffer.alloc(0), stderr: Buffer.from(said) }) !== undefined).toBe(waits)
})

describe('pip', () => {
  it('puts back what was split at a comma', () => {
    expect(rejoin('a>1,<3,b[x,y],c'.split(','))).toEqual(['a>1,<3', 'b[x,y]', 'c'])
  })

  it.each([
    ['green.tea', true],
    ['green-tea==1.10.0', true],
    ['green-tea==1.*', true],
    ['green-tea==1.1', false],
    ['green-tea>1.9,<2', true],
    ['green-tea>1.10', false],
    ['green-tea!=1.10', false],
    ['green-tea~=1.4', true],
    ['green-tea~=1.4.0', false],
    ['coffee', false],
    ['green-tea[hot]', undefined],
    ['green-tea>=1.0rc1', undefined],
    ['./green-tea', undefined],
  ])('takes %s for installed: %s', (requirement, expected) => {
    expect(isInstalled(requirement, parseFrozen('Green_Tea==1.10\n'))).toBe(expected)
  })
})

describe('mysql_user', () => {
  it("reads MySQL's grants as the same as the task's", () => {
    const grants = [
      'GRANT USAGE ON *.* TO `clerk`@`%`',
      'GRANT SELECT (`id`, `title`), UPDATE ON `a.b`.`item` TO `clerk`@`%` WITH GRANT OPTION',
      'GRANT EXECUTE ON PROCEDURE `shop`.`brew` TO `clerk`@`%`',
      "GRANT PROXY ON ''@'%' TO `clerk`@`%`",
      'GRANT `reader`@`%` TO `clerk`@`%`',
    ]
    const priv = '*.*:USAGE/`a.b`.item:update,SELECT(title,id),GRANT/PROCEDURE shop.brew:EXECUTE'
    expect(parseGrants(grants)).toEqual(parsePrivileges(priv, 'priv'))
  })

  it('takes no SQL for a privilege', () => {
    expect(() => parsePrivileges('a.*:SELECT; DROP DATABASE a', 'priv')).toThrow('not a word')
  })

  it.each([
    ['5.5.68-MariaDB', "SET PASSWORD FOR 'clerk'@'localhost' = ..."],
    ['8.0.36', "ALTER USER 'clerk'@'localhost' IDENTIFIED ..."],
  ])('changes a password on %s with %s', (version, note) => {
    const accounts = [{ host: 'localhost', plugin: 'mysql_native_password', credential: '*00', privileges: new Map() }]
    const wanted = readArguments(mysqlUser.params, toDict({ name: 'clerk', password: 'a new one' }))
    expect(mysqlUser.decide(wanted, { version, accounts }).differences).toEqual([{ note }])
  })
})
