import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'

/** Where muster keeps what lasts from one command to the next. */
export const stateHome = (env = process.env): string =>
  join(env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'muster')

export function cacheHome(): string {
  const given = process.env.XDG_CACHE_HOME ?? ''
  return join(isAbsolute(given) ? given : join(homedir(), '.cache'), 'muster')
}
