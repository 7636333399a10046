import { hostPath, type Script, sh } from '../../../connection/script.ts'

const COMPRESSORS = new Map(Object.entries({ gz: 'gzip', bz2: 'bzip2', xz: 'xz', zst: 'zstd' }))

export const extensionOf = (target: string) => target.slice(target.lastIndexOf('.') + 1)

/** A pipeline that fails if either side does. POSIX sh has no `pipefail`. What it prints goes to stderr. */
const pipeline = (first: Script, second: Script) =>
  sh`failed=$({ { ${first} || echo first >&3; } | { ${second}; } >&2 || echo second >&3; } 3>&1); [ -z "$failed" ]`

/** Saves what `dump` prints. An older file stays whole until the new one is. The caller removes `$draft` on exit. */
export function saveDump(dump: Script, target: string): Script {
  return sh`target=${hostPath(target)}; draft=$target.muster-$$
if [ -e "$target" ]; then cp -p --attributes-only "$target" "$draft" || exit; fi
${pipeline(dump, sh`${COMPRESSORS.get(extensionOf(target)) ?? 'cat'} >"$draft"`)} && mv -f "$draft" "$target"`
}

export function loadDump(target: string, client: Script): Script {
  const compressor = COMPRESSORS.get(extensionOf(target))
  return pipeline(sh`${compressor ? [compressor, '-dc'] : 'cat'} ${hostPath(target)}`, client)
}
