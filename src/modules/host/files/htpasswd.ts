import { MusterError } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { attributeParams } from '../shared/file-attributes.ts'
import { linesWithEnds } from '../shared/file-text.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { applyEdit, type Edit, insertLines, refuseDirectory } from './edit.ts'
import { isHashOf, SCHEMES } from './htpasswd-hash.ts'

const schemeNames = Object.keys(SCHEMES) as (keyof typeof SCHEMES)[]

const userName = () =>
  text().map((name, parameter) => {
    if (/^[^:\r\n\0]+$/.test(name)) return name
    throw new ParameterError(parameter, `${parameter} must not be empty, or hold a colon or a line break`)
  })

function withPassword(lines: string[], name: string, password: string, scheme: keyof typeof SCHEMES): Edit {
  const at = lines.findIndex((line) => line.startsWith(`${name}:`))
  const stored = lines[at]?.slice(name.length + 1).replace(/\r?\n$/, '')
  if (stored !== undefined && isHashOf(password, stored)) return undefined
  const hash = SCHEMES[scheme](password)
  if (/[\r\n]/.test(hash)) throw new ParameterError('password', 'a plaintext password must be one line')
  const line = `${name}:${hash}\n`
  const edited = at < 0 ? insertLines(lines, lines.length, [line]) : lines.with(at, line)
  return { text: edited.join(''), message: `Add/update ${name}` }
}

function withoutUser(lines: string[], name: string): Edit {
  const kept = lines.filter((line) => !line.startsWith(`${name}:`))
  return kept.length === lines.length ? undefined : { text: kept.join(''), message: `Remove ${name}` }
}

export const htpasswd = hostModule({
  name: 'htpasswd',
  collections: ['community.general'],
  summary: "Add, change or remove a user in a web server's password file.",
  notes: ['The host needs no passlib. `--diff` shows nothing, because the file holds secrets.'],
  params: {
    path: path().required().aliases('dest', 'destfile'),
    name: userName().required().aliases('username'),
    password: text().secret(),
    hash_scheme: oneOf(...schemeNames)
      .default('apr_md5_crypt')
      .aliases('crypt_scheme'),
    state: oneOf('present', 'absent').default('present'),
    create: boolean().default(true),
    ...attributeParams,
  },

  observe: (host, { path }) => observeFile(host, path),

  decide(args, found) {
    const { name, password, state } = args
    refuseDirectory(found)
    const lines = linesWithEnds(textOf(found))
    const apply = (edit: Edit, otherwise: string) => ({
      ...applyEdit(found, edit, args, { msg: edit?.message ?? otherwise }),
      differences: [],
    })
    if (state === 'absent') {
      const msg = `${name} not present`
      return found.status ? apply(withoutUser(lines, name), msg) : unchanged({ msg })
    }
    if (password === undefined) throw new ParameterError('password', 'missing required arguments: password')
    if (!found.status && !args.create) {
      throw new MusterError(`${found.path} does not exist`, { hint: 'To have it made, remove create: false.' })
    }
    return apply(withPassword(lines, name, password, args.hash_scheme), `${name} already present`)
  },
})
