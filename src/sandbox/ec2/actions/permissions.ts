import { isDeepStrictEqual } from 'node:util'

/** Who may use an image or a snapshot, after a call that adds some and removes some. */
export function withChanges<T>(
  present: readonly T[],
  { Add = [], Remove = [] }: { Add?: T[]; Remove?: T[] } = {},
): T[] {
  const stays = (each: T) => ![...Add, ...Remove].some((other) => isDeepStrictEqual(each, other))
  return [...present.filter(stays), ...Add]
}
