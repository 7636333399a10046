// Route 53 answers with names in lower case, with a final dot, and with odd characters in octal.

export function canonicalName(name: string): string {
  const plain = name.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)))
  return plain.toLowerCase().replace(/\.?$/, '.')
}

export const escapedName = (name: string): string =>
  name.replace(/[^\w.-]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`)

/** `/hostedzone/Z123` and `/change/C123` without their folder. */
export const bareId = (id = ''): string => id.replace(/^.*\//, '')
