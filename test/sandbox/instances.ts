// Launches machines in a running sandbox with the real SDK, and reaches them with the real OpenSSH client.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { buffer, text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { sandboxDialer } from '../../src/sandbox/dialer.ts'
import { joinStreams } from '../../src/sandbox/join-streams.ts'
import { ec2Client, IMAGE } from '../support/ec2.ts'
import { listen } from '../support/hosts/network.ts'
import type { Home } from '../support/sandbox.ts'
import { outputOf } from '../support/tools/cache.ts'
import { debianPrograms } from '../support/tools.ts'

// Perl comes with every Debian, and so with every machine that borrows its /usr.
export const serve = (address: string, port: number, reply: string) => `perl -MIO::Socket::INET -e '
  $server = IO::Socket::INET->new(LocalAddr => "${address}:${port}", Listen => 5) or die;
  exit if fork; close STDOUT; close STDERR;
  while ($client = $server->accept) { print $client "${reply}"; close $client }'`

/** Prints the reply, or why there is none. */
export const knock = (address: string, port: number, seconds = 20) => `perl -MIO::Socket::INET -e '
  $server = IO::Socket::INET->new(PeerAddr => "${address}:${port}", Timeout => ${seconds});
  print $server ? <$server> : $!'`

export async function startWithKey(home: Home, flags: string[] = []) {
  const openssh = await debianPrograms('openssh-client')
  const dialer = sandboxDialer(home.sandboxFolder)
  const dial = (host: string, port: number, purpose: 'ssh' | 'other' = 'other') =>
    dialer.dial(host, port, { purpose, signal: new AbortController().signal })

  async function makeKey(name: string, type = 'ed25519') {
    const file = join(home.home, name)
    await outputOf(openssh.path('ssh-keygen'), ['-q', '-t', type, '-N', '', '-f', file], openssh.env)
    return { file, line: readFileSync(`${file}.pub`, 'utf8') }
  }
  const key = await makeKey('key')

  const started = await home.muster(['sandbox', 'start', '--json', ...flags])
  if (started.exit !== 0) throw new Error(started.output)
  const { endpoint, pid } = JSON.parse(started.stdout)
  const ec2 = ec2Client(endpoint)
  await ec2.importKeyPair({ KeyName: 'key', PublicKeyMaterial: Buffer.from(key.line) })

  async function describe(id: string) {
    return (await ec2.describeInstances({ InstanceIds: [id] })).Reservations[0].Instances[0]
  }

  async function launch(userData?: string, more = {}) {
    const UserData = userData && Buffer.from(userData).toString('base64')
    const { Instances } = await ec2.runInstances({
      ImageId: IMAGE,
      MinCount: 1,
      MaxCount: 1,
      KeyName: 'key',
      UserData,
      ...more,
    })
    return describe(Instances[0].InstanceId)
  }

  async function ssh(
    host: string,
    command: string,
    { user = 'ubuntu', keyFile = key.file, flags = [], stdin = Buffer.alloc(0), pauseMs = 0 } = {},
  ) {
    const far = await dial(host, 22, 'ssh')
    const { server, port } = await listen({ address: '127.0.0.1', port: 0 }, (near) => joinStreams(near, far))
    const options = ['BatchMode=yes', 'StrictHostKeyChecking=no', 'UserKnownHostsFile=/dev/null', 'LogLevel=ERROR']
    const args = ['-F', 'none', ...options.map((option) => `-o${option}`), '-i', keyFile, '-p', String(port), ...flags]
    const child = spawn(openssh.path('ssh'), [...args, `${user}@127.0.0.1`, command], { env: openssh.env })
    child.stdin.on('error', () => {}).end(stdin)
    async function* paced(stream) {
      for await (const chunk of stream) yield pauseMs > 0 ? sleep(pauseMs, chunk) : chunk
    }
    const [bytes, stderr, [exit]] = await Promise.all([
      buffer(paced(child.stdout)),
      text(paced(child.stderr)),
      once(child, 'exit'),
    ])
    server.close()
    return { exit, bytes, stdout: bytes.toString(), stderr }
  }

  return { endpoint, pid, ec2, dial, makeKey, describe, launch, ssh }
}
