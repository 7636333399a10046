import { sh } from '../../../../connection/script.ts'
import { failureOf, type Host } from '../../../sdk/host.ts'
import { download } from '../../net/http/fetch-url.ts'
import { withScratch } from '../../shared/scratch.ts'
import { requireKeys } from '../keys/openpgp.ts'

/** A minimal Debian has no curl, but apt can always fetch a file. */
const downloadByApt = (host: Host, url: string) =>
  withScratch(host, async (folder) => {
    const file = `${folder}/key`
    const completed = await host.run(sh`/usr/lib/apt/apt-helper download-file ${url} ${file} >&2 && cat ${file}`)
    if (completed.status === 0) return completed.stdout
    const said = failureOf(completed).message
    throw failureOf(completed, `could not download ${url}: ${/^E: Failed to fetch \S+ +(.*)/m.exec(said)?.[1] ?? said}`)
  })

/** A repository's key, as the host fetches it. */
export async function downloadKey(host: Host, url: string, hasCurl: boolean) {
  // apt takes the address only on its command line, which is no place for a login.
  const byApt = !hasCurl && /^https?:\/\/[^@/]*\//.test(url)
  const content = await (byApt ? downloadByApt(host, url) : download(host, url))
  requireKeys(content, url)
  // apt tells an armored key from a binary one by the file's extension.
  return { content, armored: content.includes('-----BEGIN PGP PUBLIC KEY BLOCK-----') }
}
