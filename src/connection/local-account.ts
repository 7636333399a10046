import { homedir, userInfo } from 'node:os'

/** A container may run under an id that has no account. */
export function localAccount(): { username: string; homedir: string } {
  try {
    return userInfo()
  } catch {
    return { username: process.env.USER ?? '', homedir: homedir() }
  }
}
