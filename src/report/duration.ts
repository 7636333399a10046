export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000)
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)}s`
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, '0')}s`
}

/** As in `3 days`, in the largest unit of which there are at least two. */
export function ageOf(since: string): string {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(since)) / 60_000))
  if (minutes >= 2 * 1440) return `${Math.floor(minutes / 1440)} days`
  if (minutes >= 2 * 60) return `${Math.floor(minutes / 60)} hours`
  return minutes === 1 ? '1 minute' : `${minutes} minutes`
}
