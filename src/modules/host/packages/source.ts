import { hostPath, sh } from '../../../connection/script.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { isUrl } from '../net/http/exchange.ts'
import { download } from '../net/http/fetch-url.ts'

/** A small file, from a URL or from a path on the host. */
export async function readSource(host: Host, source: string, validate_certs: boolean): Promise<Buffer> {
  if (isUrl(source)) return download(host, source, { validate_certs })
  const completed = await host.run(sh`cat ${hostPath(source)}`)
  if (completed.status !== 0) throw failureOf(completed)
  return completed.stdout
}
