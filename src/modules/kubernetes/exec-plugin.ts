import type { Shell } from '../../connection/connection.ts'
import { NO_SUCH_PROGRAM, sh } from '../../connection/script.ts'
import { pathFrom } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { parseJson } from '../../python/json.ts'
import { toText } from '../../python/text.ts'
import { at, listAt, textAt } from './data.ts'
import { pemIn, type Section } from './kubeconfig.ts'

export interface Identity {
  readonly token?: string | undefined
  readonly cert?: string | undefined
  readonly key?: string | undefined
}

/** Runs a kubeconfig's credential program, such as `aws eks get-token`. */
export async function runExecPlugin(shell: Shell, user: Section, cluster: Section): Promise<Identity> {
  const exec = at(user.fields, 'exec')
  const command = textAt(exec, 'command') ?? ''
  const authority = Buffer.from(pemIn(cluster, 'certificate-authority') ?? '').toString('base64')
  const about = { server: textAt(cluster.fields, 'server'), 'certificate-authority-data': authority || undefined }
  const spec = { interactive: false, cluster: at(exec, 'provideClusterInfo') === true ? about : undefined }
  const environment = new Map([
    ...listAt(exec, 'env').map((pair) => [textAt(pair, 'name') ?? '', toText(at(pair, 'value') ?? '')] as const),
    ['KUBERNETES_EXEC_INFO', JSON.stringify({ apiVersion: textAt(exec, 'apiVersion'), kind: 'ExecCredential', spec })],
  ])
  const program = command.includes('/') ? pathFrom(user.folder, command) : command
  const script = sh`exec ${program} ${listAt(exec, 'args').map(toText)}`
  const { status, stdout, stderr } = await shell.run(script, { environment, foreign: true })
  if (status !== 0) {
    const hint = status === NO_SUCH_PROGRAM ? textAt(exec, 'installHint') : undefined
    throw new MusterError(`the kubeconfig's ${command} ended with status ${status}: ${stderr.toString().trim()}`, {
      hint,
    })
  }
  const given = at(parseQuietly(stdout.toString()), 'status')
  const [token, cert, key] = ['token', 'clientCertificateData', 'clientKeyData'].map((name) => textAt(given, name))
  if (!token && !cert) throw new MusterError(`the kubeconfig's ${command} printed no ExecCredential`)
  return { token, cert, key }
}

/** An error message might quote the token. */
function parseQuietly(text: string): Value {
  try {
    return parseJson(text)
  } catch {
    return null
  }
}
