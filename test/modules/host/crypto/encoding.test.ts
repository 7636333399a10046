import { X509Certificate } from 'node:crypto'
import { rootCertificates } from 'node:tls'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  decode,
  integer,
  integerOf,
  oid,
  oidOf,
  unlessMalformed,
} from '../../../../src/modules/host/crypto/x509/der.ts'
import { extensionFields } from '../../../../src/modules/host/crypto/x509/describe.ts'
import { decodeCertificate } from '../../../../src/modules/host/crypto/x509/documents.ts'
import { encodeGeneralName, generalNameText } from '../../../../src/modules/host/crypto/x509/general-name.ts'
import { isSignedBy } from '../../../../src/modules/host/crypto/x509/signature.ts'
import { parseMoment, timeText } from '../../../../src/modules/host/crypto/x509/time.ts'

const seed = 5280

describe('certificates', () => {
  it("are read as Node reads them, for each of Node's root authorities", () => {
    expect(rootCertificates.length).toBeGreaterThan(50)
    for (const pem of rootCertificates) {
      const [ours, theirs] = [decodeCertificate(Buffer.from(pem)), new X509Certificate(pem)]
      expect([
        ours.serial,
        ours.notAfter,
        ours.publicKey.bytes.toString('hex'),
        isSignedBy(ours, ours.publicKey),
      ]).toEqual([
        BigInt(`0x${theirs.serialNumber}`),
        new Date(theirs.validTo),
        theirs.publicKey.export({ type: 'spki', format: 'der' }).toString('hex'),
        theirs.verify(theirs.publicKey),
      ])
    }
  })

  it('are read or called damaged, whichever byte is wrong', () => {
    const whole = rootCertificates.map((pem) => decodeCertificate(Buffer.from(pem)).bytes)
    const property = fc.property(fc.constantFrom(...whole), fc.nat(), fc.nat(255), (bytes, at, byte) => {
      const damaged = Buffer.from(bytes).fill(byte, at % bytes.length, (at % bytes.length) + 1)
      expect(() => unlessMalformed(() => extensionFields(decodeCertificate(damaged).extensions))).not.toThrow()
    })
    fc.assert(property, { seed, numRuns: 2000 })
  })
})

it('numbers and identifiers of any size come back as they were', () => {
  const large = fc.bigInt(0n, 2n ** 2100n)
  const property = fc.property(large, fc.array(large, { minLength: 1 }), (number, arcs) => {
    expect(integerOf(decode(integer(number)))).toBe(number)
    expect(oidOf(decode(oid(`2.${arcs.join('.')}`)))).toBe(`2.${arcs.join('.')}`)
  })
  fc.assert(property, { seed, numRuns: 30 })
})

describe('names', () => {
  it.each([
    ['URI:spiffe://user@bücher.example/é', undefined],
    ['URI:urn:example:a', 'URI:urn:example:a'],
    ['DNS:Mixed.Case', 'DNS:Mixed.Case'],
    ['dns:web', undefined],
    ['IP:010.0.0.1', undefined],
    ['IP:10.0.0.0/33', undefined],
    ['IP:2001:0db8::0/33', 'IP:2001:db8::/33'],
    ['RID:1.40', undefined],
    ['otherName:1.2.3;UTF8:a', undefined],
    ['dirName:CN=\\c3\\a9\\+,  O=a=b', 'dirName:CN=é\\+,O=a=b'],
    ['dirName:/CN=web', undefined],
  ])('%s is %s', (name, shown) => {
    const read = () => generalNameText(decode(encodeGeneralName(name, 'subject_alt_name')))
    if (shown) expect(read()).toBe(shown)
    else expect(read).toThrow(/cannot parse the name .* in subject_alt_name/)
  })
})

describe('times', () => {
  it.each([
    ['+1w2d3h4m5s', '20300110030405Z'],
    ['-90', '20291231235830Z'],
    ['203002280000Z', '20300228000000Z'],
    ['20300228000000-0100', '20300228010000Z'],
    ['20300230000000Z', undefined],
    ['+', undefined],
    ['365d', undefined],
    ['+1y', undefined],
    ['+9999999d', undefined],
  ])('%s is %s', (text, time) => {
    const read = () => timeText(parseMoment(text, 'valid_at')(new Date('2030-01-01T00:00:00Z')))
    if (time) expect(read()).toBe(time)
    else expect(read).toThrow(`the time "${text}" for valid_at is invalid`)
  })
})
