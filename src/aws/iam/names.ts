/** IAM does not tell names apart by their case. */
export const isSameName = (a: string | undefined, b: string | undefined): boolean =>
  a?.toLowerCase() === b?.toLowerCase()

/** Where a stack file puts its roles and profiles. */
export const GENERATED_PATH = '/muster/'

export const isGenerated = ({ Path = '' }: { Path?: string | undefined }): boolean => Path.startsWith(GENERATED_PATH)

export const listingOf = (onlyGenerated = false) => ({
  MaxItems: 1000,
  PathPrefix: onlyGenerated ? GENERATED_PATH : undefined,
})
