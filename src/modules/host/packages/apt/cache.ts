import { sh } from '../../../../connection/script.ts'
import { sleep } from '../../../../core/sleep.ts'
import { failureOf, type Host } from '../../../sdk/host.ts'
import type { Arguments } from '../../../sdk/params.ts'
import { whenUnlocked } from '../lock.ts'
import type { retryParams } from './params.ts'

/** Prints when the package lists last changed, in seconds since 1970 with a fraction. */
export const CACHE_TIME = sh`stat -c %.9Y /var/lib/apt/periodic/update-success-stamp 2>/dev/null ||
  stat -c %.9Y /var/lib/apt/lists 2>/dev/null || echo 0`

// Trying again does not cure these.
const LASTING = /Permission denied|Malformed|Conflicting values|is not signed|NO_PUBKEY|does not have a Release file/

/** Fetches the package lists, and returns their new time. */
export async function updateCache(host: Host, retries: Arguments<typeof retryParams>, lockSeconds: number) {
  for (let attempt = 1; ; attempt++) {
    const completed = await whenUnlocked(host, sh`apt-get -qq update >&2 && { ${CACHE_TIME}; }`, lockSeconds)
    const said = completed.stderr.toString().trim()
    // apt-get takes a repository that it cannot reach for a mere warning.
    if (completed.status === 0 && !said.includes('Failed to fetch')) return completed.stdout.toString().trim()
    if (attempt >= retries.update_cache_retries || LASTING.test(said)) {
      throw failureOf(completed, `Failed to update apt cache: ${said}`)
    }
    const seconds = Math.min(2 ** (attempt - 1), retries.update_cache_retry_max_delay)
    host.waiting(`fetching the package lists again in ${seconds} s: ${said.split('\n')[0]}`)
    await sleep(seconds * 1000, host.signal)
  }
}
