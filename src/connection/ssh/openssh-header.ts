export const MAGIC = 'openssh-key-v1\0'

/** The unencrypted start of OpenSSH's own format. */
export function openSshHeader(text: string): { cipher: string; publicKey: Buffer } | undefined {
  const bytes = Buffer.from(/BEGIN OPENSSH PRIVATE KEY-+([^-]+)/.exec(text)?.[1] ?? '', 'base64')
  let offset = MAGIC.length
  const next = () => {
    const start = offset + 4
    offset = start + bytes.readUInt32BE(offset)
    return bytes.subarray(start, offset)
  }
  try {
    const [cipher] = [next(), next(), next()]
    offset += 4
    return { cipher: cipher.toString(), publicKey: next() }
  } catch {
    return undefined
  }
}
