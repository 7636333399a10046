// The host's own docker client, which knows its contexts, certificates and registry logins.
import type { RunOptions } from '../../../connection/connection.ts'
import { hostPath, lines, option, type Script, sh, type Word } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Fields, Plain } from '../../../core/value.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import type { Change } from '../../sdk/host-module.ts'
import { type Arguments, boolean, integer, path, refused, text } from '../../sdk/params.ts'
import { type Answer, has, needs, survey } from '../shared/survey.ts'

export const COLLECTIONS = ['community.docker', 'community.general']

export const clientParams = {
  docker_host: text().aliases('docker_url'),
  cli_context: text(),
  docker_cli: path().default('docker'),
  api_version: text().aliases('docker_api_version').default('auto'),
  tls: boolean().default(false),
  validate_certs: boolean().aliases('tls_verify').default(false),
  ca_path: path().aliases('ca_cert', 'tls_ca_cert', 'cacert_path'),
  client_cert: path().aliases('tls_client_cert', 'cert_path'),
  client_key: path().aliases('tls_client_key', 'key_path'),
  tls_hostname: refused('Use that name in docker_host.', 'localhost'),
  use_ssh_client: boolean().describe("The client always uses the host's `ssh`, so both values mean the same."),
  debug: refused('Use --diff to see what differs.', false),
}

/** For the modules in which `timeout` is not about stopping containers. */
export const daemonParams = {
  ...clientParams,
  timeout: integer().default(60).describe('Seconds that the daemon may take to say what it has.'),
}

export type Client = Arguments<typeof clientParams> & { readonly timeout?: number | undefined }

const fileOption = (flag: string, file: string | undefined) => option(flag, file ? hostPath(file) : undefined)

/** A command of the client's. */
export function docker(client: Client, ...words: Word[]): Script {
  const version = client.api_version !== 'auto' && ['env', `DOCKER_API_VERSION=${client.api_version}`]
  return sh`${[
    version,
    hostPath(client.docker_cli),
    option('--host', client.docker_host || undefined),
    option('--context', client.cli_context || undefined),
    client.validate_certs ? '--tlsverify' : client.tls && '--tls',
    fileOption('--tlscacert', client.ca_path),
    fileOption('--tlscert', client.client_cert),
    fileOption('--tlskey', client.client_key),
    words,
  ]}`
}

export const needsClient = ({ docker_cli }: Client): Script | false =>
  docker_cli === 'docker' && needs('docker', 'Install Docker in an earlier task.')

/** Runs one of the client's commands, and gives its stdout. */
export async function runDocker(host: Host, client: Client, words: Word, options?: RunOptions): Promise<string> {
  const completed = await host.run(docker(client, words), { foreign: true, ...options })
  if (completed.status !== 0) throw failureOf(completed)
  return completed.stdout.toString()
}

export const dockerChange =
  (client: Client, ...words: Word[]): Change =>
  async (host) =>
    void (await runDocker(host, client, words))

type Kind = 'container' | 'image' | 'network' | 'volume'

/** A question for `survey`. Only the daemon's word that there is no such thing counts as that: other errors fail the task. */
export function inspection(client: Client, kind: Kind, name: string): Script {
  const limited = sh`$(${has('timeout')} && echo timeout ${client.timeout ?? 60})`
  return sh`{ said=$(${limited} ${docker(client, kind, 'inspect', '--', name)} 2>&1 >&3); } 3>&1 || case $said in
  *[Nn]'o such '${kind}* | *'o such object'* | *' network '*' not found'* | *'image not known'*) ;;
  *) printf '%s\n' "\${said:-the Docker daemon did not answer in time}" >&2; exit 1;;
esac`
}

export interface Inspected extends Fields {
  readonly Id: string
  readonly Name?: string
}

const IS_ID = /^(sha256:)?[0-9a-f]{12,64}$/
export const isId = (name: string): boolean => IS_ID.test(name)

/** The daemon also answers with whatever has an id that starts like the name. A short name, such as `db`, is only a name. */
export function inspected<T extends Inspected>({ text }: Answer, name: string): T | undefined {
  const [found] = JSON.parse(text.trim() || '[]') as T[]
  const isOther = found?.Id?.replace('sha256:', '').startsWith(name) && found.Name?.replace(/^\//, '') !== name
  return isOther && !isId(name) ? undefined : found
}

export async function inspect<T extends Inspected>(host: Host, client: Client, kind: Kind, name: string) {
  const { found } = await survey(host, { client: needsClient(client), found: inspection(client, kind, name) })
  return inspected<T>(found, name)
}

/**
 * Sends a request to the daemon through the client, for what the client's flags cannot say, such as an entry point of
 * several words. It also keeps a container's environment off the command line.
 */
export async function post(host: Host, client: Client, route: string, body: Plain): Promise<Inspected> {
  const json = JSON.stringify(body)
  const version = client.api_version === 'auto' ? '' : `/v${encodeURIComponent(client.api_version)}`
  const head = ['Host: docker', 'Content-Type: application/json', `Content-Length: ${Buffer.byteLength(json)}`]
  const stdin = [`POST ${version}${route} HTTP/1.0`, ...head, '', json].join('\r\n')
  // The daemon drops a request whose sender has stopped writing, so the client reads from a pipe that never ends.
  const script = lines([
    sh`folder=$(mktemp -d) && mkfifo "$folder/request" && exec 3<&0 4<>"$folder/request" && rm -r "$folder" || exit`,
    sh`cat <&3 >&4 2>/dev/null &`,
    sh`${docker(client, 'system', 'dial-stdio')} <&4; status=$?; kill $! 2>/dev/null; exit $status`,
  ])
  const completed = await host.run(script, { stdin, foreign: true })
  const [, status, answer = ''] = /^HTTP\/\S+ (\d+).*?\r\n\r\n(.*)$/s.exec(completed.stdout.toString()) ?? []
  if (status === undefined) throw failureOf(completed)
  const { message = answer.trim(), Warnings, ...made } = answer.startsWith('{') ? JSON.parse(answer) : ({} as never)
  if (Number(status) >= 400) throw new TaskFailure(`Docker refused: ${message}`)
  for (const warning of Warnings ?? []) host.warn(`Docker warns: ${warning}`)
  return made
}

export const posting =
  (client: Client, route: string, body: Plain): Change =>
  async (host) =>
    void (await post(host, client, route, body))
