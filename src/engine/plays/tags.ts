export interface TagChoice {
  readonly tags: readonly string[]
  readonly skipTags: readonly string[]
}

/** Whether `--tags` and `--skip-tags` let a step with these tags run. */
export function tagsAllow({ tags: only, skipTags: skip }: TagChoice, own: readonly string[]): boolean {
  const namedIn = (names: readonly string[]) => (own.length > 0 ? own : ['untagged']).some((tag) => names.includes(tag))
  const swept = (names: readonly string[]) => names.includes('all') || (names.includes('tagged') && own.length > 0)
  const always = own.includes('always')
  const chosen = always || namedIn(only) || (swept(only) && !own.includes('never'))
  const dropped = skip.includes('all') ? !always || skip.includes('always') : namedIn(skip) || swept(skip)
  return chosen && !dropped
}
