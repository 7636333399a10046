import { chmodSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Vault as OtherVault } from 'ansible-vault'
import { describe, expect, it } from 'vitest'
import { secrets } from '../../src/secrets/secrets.ts'
import { readPasswordFile } from '../../src/vault/password-file.ts'
import { createVault } from '../../src/vault/vault.ts'
import { createFiles } from '../../src/yaml/files.ts'
import { sourceLine } from '../../src/yaml/source-lines.ts'
import { folder } from '../support/cli.ts'
import { thrownBy } from '../support/thrown.ts'

// The bytes ff 00 fe 80, encrypted by ansible-vault 2.20.
const BINARY_VAULT = `$ANSIBLE_VAULT;1.2;AES256;prod
62353865376231333561653333336133396134636537343939376131323634633063376636643362
6430303665373664383835646564626661353531666130330a373132613264663265346434613538
30363762336665633539666364343636363063396230326238623336653663313038353235373464
6133393039643336650a336232643333623335633138346234376162653765616232383932343330
6264
`

const saved = (content: string | Buffer) => join(folder({ file: content }), 'file')
const filesWith = (...passwords: string[]) => createFiles(createVault(passwords), () => {})
const encrypted = (text: string) => new OtherVault({ password: 'opensesame' }).encryptSync(text)

describe('files as people save them', () => {
  const text = 'name: café\r\n'

  it.each([
    ['UTF-8 with a mark', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
    ['UTF-16 with no mark', Buffer.from(text, 'utf16le')],
  ])('reads %s', (_, bytes) => expect(filesWith().variables(saved(bytes)).get('name')).toBe('café'))

  it('points at a byte of another encoding', () => {
    const error = thrownBy(() => filesWith().data(saved(Buffer.from(`a: 1\n${text}`, 'latin1'))))
    expect(error).toMatchObject({ at: { line: 2, column: 10 }, hint: 'Save it as UTF-8.' })
  })

  it('reads a file again once it has changed', () => {
    const [files, path] = [filesWith(), saved('a: 1')]
    expect(files.data(path)).toBe(files.data(path))
    writeFileSync(path, 'a: 2')
    expect(files.variables(path).get('a')).toBe(2)
  })

  it('names the limit on size', () => {
    const path = saved('')
    truncateSync(path, 17 * 2 ** 20)
    expect(() => filesWith().data(path)).toThrow(/limit of 16 MiB/)
  })

  it('refuses variables that are not a dictionary', () => {
    expect(() => filesWith().variables(saved('name:web'))).toThrow(/must hold a dictionary/)
  })
})

describe('vaults', () => {
  it('opens binary content with whichever password fits', () => {
    expect(filesWith('wrong', 'opensesame').bytes(saved(BINARY_VAULT)).toString('hex')).toBe('ff00fe80')
  })

  it('masks what a vault holds and never quotes its lines', () => {
    const file = saved(encrypted('token: hunter22\n').replaceAll('\n', '\r\n'))
    expect(filesWith('opensesame').variables(file).get('token')).toBe('hunter22')
    expect(secrets().get('hunter22')).toBe('vault')
    expect(sourceLine({ file, line: 1, column: 1 })).toBeUndefined()
  })

  it('opens an inline value only when it is read', () => {
    const path = saved(`token: !vault |\n${encrypted('{{ inline }}').replace(/^/gm, '  ')}`)
    expect(filesWith('opensesame').variables(path).get('token').open()).toBe('{{ inline }}')
    const sealed = filesWith().variables(path).get('token')
    expect(thrownBy(sealed.open)).toMatchObject({
      message: expect.stringMatching(/no vault password/),
      at: { line: 2 },
    })
  })

  it('tells a wrong password from damage', () => {
    expect(() => filesWith('wrong').bytes(saved(BINARY_VAULT))).toThrow(/does not open it/)
    expect(() => filesWith('opensesame').bytes(saved(BINARY_VAULT.slice(0, 120)))).toThrow(/damaged/)
  })

  it.each([
    ['a program', '#!/bin/sh\necho from-program\n', 'from-program'],
    ['text with the execute bit', 'plain words\r\n', 'plain words'],
  ])('takes a password from %s', (_, content, password) => {
    const path = saved(content)
    chmodSync(path, 0o700)
    expect(readPasswordFile(path)).toBe(password)
  })
})
