const LONGEST_LABEL = 63
const LONGEST_NAME = 253

const unescaped = (label: string) =>
  label.replace(/\\([0-3][0-7]{2})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)))

const escaped = (label: string) =>
  label.replace(/[^a-z\d_-]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`)

const labelsOf = (name: string) =>
  name
    .replace(/\.$/, '')
    .split('.')
    .map((label) => unescaped(label).replace(/[A-Z]/g, (letter) => letter.toLowerCase()))

/** In lower case, with a dot at the end, and with an octal escape for each unusual character: `*` is `\052`. */
export const storedName = (name: string) => `${labelsOf(name).map(escaped).join('.')}.`

/** Why this is no DNS name, in Route 53's words. */
export function nameProblem(name: string): string | undefined {
  const labels = labelsOf(name)
  const problem = (what: string) => `${what} encountered with '${name}'`
  if (/[^!-~]/.test(name)) return problem('UnsupportedCharacter (Value contains unsupported characters)')
  if (labels.includes('')) return problem('DomainLabelEmpty (Domain label is empty)')
  if (labels.some(({ length }) => length > LONGEST_LABEL))
    return problem('DomainLabelTooLong (Domain label is too long)')
  return labels.join('.').length > LONGEST_NAME ? problem('DomainNameTooLong (Domain name is too long)') : undefined
}

/** Listings are in ASCII order of this: `com.example.www.` for www.example.com. */
export const reversedName = (name: string) => `${labelsOf(name).reverse().join('.')}.`

/** Both names are in the stored form. */
export const isWithin = (name: string, zoneName: string) => name === zoneName || name.endsWith(`.${zoneName}`)
