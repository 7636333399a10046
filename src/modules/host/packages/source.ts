import { hostPath, type Script, sh } from '../../../connection/script.ts'
import { failureOf, type Host } from '../host-module.ts'
import { has } from '../survey.ts'

export const isUrl = (source: string): boolean => /^\w+:\/\//.test(source)

// The URL may hold a password, so it arrives on stdin.
const fetchUrl = (validateCerts: boolean): Script => sh`read -r url; if ${has('curl')}; then
  printf 'url = "%s"\n' "$url" | curl -fsSLg ${!validateCerts && '-k'} -K -
else printf '%s\n' "$url" | wget -nv -O - ${!validateCerts && '--no-check-certificate'} -i -; fi`

async function download(host: Host, url: string, script: Script): Promise<Buffer> {
  const completed = await host.run(script, { stdin: `${url.replace(/["\\\s]/g, encodeURIComponent)}\n` })
  if (completed.status === 0) return completed.stdout
  throw failureOf({ ...completed, stdout: Buffer.alloc(0) }, `Failed to download ${url}: ${completed.stderr}`.trim())
}

/** A small file, from a URL or from a path on the host. */
export async function readSource(host: Host, source: string, validateCerts: boolean): Promise<Buffer> {
  if (isUrl(source)) return download(host, source, fetchUrl(validateCerts))
  const completed = await host.run(sh`cat ${hostPath(source)}`)
  if (completed.status !== 0) throw failureOf(completed)
  return completed.stdout
}

/** Gives the work a download of any size, as a file on the host that is removed afterwards. */
export async function withDownload<T>(host: Host, url: string, work: (path: string) => Promise<T>): Promise<T> {
  const path = (await host.output(sh`mktemp`)).trim()
  try {
    await download(host, url, sh`{ ${fetchUrl(true)}; } >${path}`)
    return await work(path)
  } finally {
    await host.run(sh`rm -f ${path}`)
  }
}
