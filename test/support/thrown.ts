/** What the function throws, if it does. */
export function thrownBy(work: () => unknown) {
  try {
    work()
    return undefined
  } catch (error) {
    return error
  }
}
