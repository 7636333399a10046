import { lines, type Script, sh } from '../../../../connection/script.ts'
import { hasWildcard } from '../../../../python/fnmatch.ts'
import { type DebianPackage, matching, type Request } from './installed.ts'

export interface Installed {
  readonly packages: readonly DebianPackage[]
  /** The requests that only the host could tell were met. */
  readonly met: ReadonlySet<string>
}

/** Prints each request with a lowest version that is met. dpkg knows best how its versions compare. */
export function minimumsMet(requests: readonly Request[]): Script | false {
  const checks = requests.map(
    ({ word, atLeast }) =>
      atLeast !== undefined &&
      sh`dpkg --compare-versions "$(dpkg-query -W -f '\${Version}' ${word})" ge ${atLeast} && echo ${word}`,
  )
  return checks.some(Boolean) && lines(checks)
}

/** Ends the script unless each lowest version can be had. */
export function minimumsAvailable(requests: readonly Request[]): Script {
  return lines(
    requests.map(
      ({ word, atLeast }) =>
        atLeast !== undefined &&
        sh`dpkg --compare-versions "$(apt-cache policy ${word} | sed -n 's/^ *Candidate: \([0-9]\)/\1/p')" ge ${atLeast} ||
  { echo ${`no available installation candidate for ${word}>=${atLeast}`} >&2; exit 1; }`,
    ),
  )
}

/** What apt-get must be asked for. Only it knows what a wildcard in a name stands for. */
export function unmet(requests: readonly Request[], { packages, met }: Installed): Request[] {
  return requests.filter(
    (request) =>
      hasWildcard(request.name) ||
      !matching(request, packages).some(({ state }) => state === 'installed') ||
      (request.atLeast !== undefined && !met.has(request.word)),
  )
}

export function toRemove(requests: readonly Request[], { packages, met }: Installed, purge: boolean): string[] {
  return requests
    .filter(({ word, atLeast }) => atLeast === undefined || met.has(word))
    .flatMap((request) => matching(request, packages))
    .filter(({ state }) => purge || state !== 'remains')
    .map(({ name, architecture }) => `${name}:${architecture}`)
}
