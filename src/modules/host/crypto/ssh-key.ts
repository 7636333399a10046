// Reads and makes OpenSSH's keys with the host's ssh-keygen.
import { lines, option, type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { needs, PLAIN_LANGUAGE, survey } from '../shared/survey.ts'
import { formatOf, mustOpen, PRINT_HEADER } from './private-key.ts'

const sshpk = async () => (await import('sshpk')).default

export interface PublicLine {
  /** The type and the key. */
  readonly key: string
  readonly comment: string
}

export function parsePublicLine(text: string): PublicLine | undefined {
  const [, type, key, comment = ''] = /^\s*((?:ssh|ecdsa|sk)-\S+)[ \t]+(AAAA[\w+/=]+)(?:[ \t](.*))?$/m.exec(text) ?? []
  return type ? { key: `${type} ${key}`, comment: comment.trim() } : undefined
}

/** `undefined` for a type or a curve that OpenSSH lacks. */
export async function sshFormOf(publicPem: string): Promise<string | undefined> {
  const { parseKey } = await sshpk()
  try {
    return parsePublicLine(parseKey(publicPem, 'pem').toString('ssh'))?.key
  } catch {
    return undefined
  }
}

export interface SshKey {
  readonly type: string
  readonly size: number
  readonly format: string
  readonly publicKey: string
  readonly fingerprint: string
}

const NEEDS_KEYGEN = lines([needs('ssh-keygen', "Install OpenSSH's client in an earlier task."), PLAIN_LANGUAGE])

/** With no terminal and no display, ssh-keygen takes passphrases from its input. */
const ASKING_INPUT = sh`DISPLAY= WAYLAND_DISPLAY= SSH_ASKPASS_REQUIRE=never ssh-keygen`

const PROMPTS = /Enter (same )?passphrase[^\n]*?: /g

const TOO_OPEN = 'bad permissions'

/** What ssh-keygen says of a file that it has read, and that is no key with this passphrase. */
const NO_KEY =
  /incorrect passphrase|invalid format|error in libcrypto|incomplete message|invalid key length|unexpected bytes|string is too large|unknown or unsupported key type/i

/** A key is `unreadable` too if it has no passphrase and the task gives one. */
export async function readSshKey(host: Host, file: Script, passphrase: string | undefined) {
  const ifThere = (script: Script) => sh`if [ -f ${file} ]; then ${script}; fi`
  const { present, header, plain, locked } = await survey(
    host,
    {
      present: ifThere(lines([mustOpen(file), NEEDS_KEYGEN, sh`echo`])),
      header: ifThere(sh`${PRINT_HEADER} <${file}`),
      // ssh-keygen refuses a file that others can read, which the task may be here to put right.
      plain: ifThere(sh`said=$(ssh-keygen -y -P '' -f ${file} 2>&1 </dev/null)
case $said in *${TOO_OPEN}*) cat <${file} | ssh-keygen -y -P '' -f /dev/stdin 2>&1;; *) printf %s "$said";; esac`),
      locked: passphrase !== undefined && ifThere(sh`${ASKING_INPUT} -y -f ${file} 2>&1`),
    },
    { stdin: passphrase && `${passphrase}\n` },
  )
  if (!present.text) return 'missing'
  if (passphrase && parsePublicLine(plain.text)) return 'unreadable'
  const said = passphrase ? locked.text.replace(PROMPTS, '') : plain.text
  const line = parsePublicLine(said)
  if (!line) {
    const reason = said.trim().split('\n').at(-1) ?? ''
    if (NO_KEY.test(reason.split(': ').at(-1) ?? '')) return 'unreadable'
    const hint = reason.includes(TOO_OPEN) ? 'Give it the mode 0600 in an earlier task.' : undefined
    throw new MusterError(`ssh-keygen could not read the key: ${reason}`, { hint })
  }
  const key = (await sshpk()).parseKey(line.key, 'ssh')
  const format = header.text.includes('OPENSSH') ? 'ssh' : formatOf(header.text)
  const fingerprint = key.fingerprint('sha256').toString()
  return { type: key.type, size: key.size, format, publicKey: line.key, fingerprint } satisfies SshKey
}

const FORMAT_OPTIONS = { auto: [], ssh: ['-o'], pkcs1: ['-m', 'PEM'], pkcs8: ['-m', 'PKCS8'] }

interface NewKey {
  readonly type: string
  readonly size: number
  readonly format: keyof typeof FORMAT_OPTIONS
  readonly comment: string
  readonly passphrase: string | undefined
}

export async function makeSshKey(host: Host, file: Script, { type, size, format, comment, passphrase }: NewKey) {
  const options = [option('-t', type), option('-b', size), option('-C', comment), FORMAT_OPTIONS[format]]
  const script = sh`${ASKING_INPUT} -q ${options} ${passphrase === undefined && ['-N', '']} -f ${file}`
  const made = await host.run(lines([NEEDS_KEYGEN, script]), { stdin: passphrase && `${passphrase}\n`.repeat(2) })
  if (made.status !== 0) throw failureOf(made, made.stderr.toString().replace(PROMPTS, '').trim() || undefined)
}
