import ssh2 from 'ssh2'
import { expect, test } from 'vitest'
import { generatePrivateKey, publicKeyOf } from '../../src/aws/ec2/key-material.ts'

// One Ed25519 key in 256 starts with a zero byte, which careless encoders drop.
test.each([
  ['ed25519', 1000],
  ['rsa', 1],
] as const)('every generated %s key signs for the public half that is imported', async (type, count) => {
  for (let made = 0; made < count; made++) {
    const privateKey = await generatePrivateKey(type)
    const [signer, verifier] = [privateKey, await publicKeyOf(privateKey)].map((text) => ssh2.utils.parseKey(text))
    expect(verifier.verify('text', signer.sign('text'))).toBe(true)
  }
})
