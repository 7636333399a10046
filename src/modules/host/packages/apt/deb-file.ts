import { hostPath, resolvedPath, sh } from '../../../../connection/script.ts'
import type { Host } from '../../../sdk/host.ts'
import type { ModuleResult } from '../../../sdk/module.ts'
import { isUrl } from '../../net/http/exchange.ts'
import { download } from '../../net/http/fetch-url.ts'
import { withScratch } from '../../shared/scratch.ts'
import { aptGet } from './apt-get.ts'
import type { AptArguments } from './params.ts'

function install(host: Host, args: AptArguments, path: string): Promise<ModuleResult> {
  // apt-get takes an argument for a file only if it ends in .deb.
  const before = sh`file=$(${resolvedPath(hostPath(path), '-e')}) || { echo ${`there is no file ${path}`} >&2; exit 1; }
wanted=$(dpkg-deb -W --showformat '\${Package}:\${Architecture} \${Version}' "$file") || exit
[ "$(dpkg-query -W -f '\${db:Status-Status} \${Version}' "\${wanted% *}" 2>/dev/null)" != "installed \${wanted#* }" ] || exit 0
folder=$(mktemp -d) || exit; trap 'rm -rf "$folder"' EXIT
chmod 755 "$folder" && ln -s "$file" "$folder/package.deb" || exit`
  return aptGet(host, args, ['install', sh`"$folder/package.deb"`], before)
}

/** Installs a .deb file, with what it depends on, unless that very version is there. */
export function installDeb(host: Host, args: AptArguments, deb: string): Promise<ModuleResult> {
  if (!isUrl(deb)) return install(host, args, deb)
  return withScratch(host, async (folder) => {
    const saveTo = `${folder}/download`
    await download(host, deb, { saveTo })
    return install(host, args, saveTo)
  })
}
