let count = 0

/** An id for what check mode or `plan` would create, so that later tasks have one to pass on. */
export const placeholderId = (prefix: string): string => `${prefix}-planned${String(++count).padStart(10, '0')}`

export const isPlaceholder = (id: string | undefined): boolean => /^[a-z]+-planned\d{10}$/.test(id ?? '')

/** From the block that is reserved for the future, so nothing answers there. */
export function placeholderAddress(): string {
  count += 1
  return `240.${(count >> 16) & 255}.${(count >> 8) & 255}.${count & 255}`
}

/** For something in IAM that does not exist yet, in an account that does not exist at all. */
export const plannedArn = (type: string, path: string, name: string): string =>
  `arn:aws:iam::000000000000:${type}${path}${name}`
