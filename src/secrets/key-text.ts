/** One that has no end reaches to the end of the text. */
export const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|.*)/gs

/** `-----BEGIN ` in base64, as `slurp` returns a key. */
const ENCODED_PEM = 'LS0tLS1CRUdJTi'

export const isEncodedKey = (text: string): boolean =>
  text.startsWith(ENCODED_PEM) && Buffer.from(text.slice(0, 80), 'base64').includes('PRIVATE KEY')
