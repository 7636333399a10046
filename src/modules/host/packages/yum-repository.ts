import { hostModule } from '../../sdk/host-module.ts'
import { boolean, listOf, oneOf, type Param, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { quietly, withFields } from '../shared/decisions.ts'
import { attributeParams } from '../shared/file-attributes.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { ensureAbsent, ensureContent } from '../shared/write-file.ts'
import { oneLine } from '../system/one-line.ts'

type Setting = Param<string | undefined>

const flag = (): Setting => boolean().map((value) => (value ? '1' : '0'))
const several = (separator: string): Setting =>
  listOf(text()).map((values) => values.flatMap((value) => value.trim().split(/\s*\n\s*/)).join(separator))
const all = (names: string, kind: () => Setting) => Object.fromEntries(names.split(' ').map((name) => [name, kind()]))

/** Each is written to the file under its own name. */
const settings: Record<string, Setting> = {
  baseurl: several('\n\t'),
  gpgkey: several('\n\t'),
  exclude: several(' ').aliases('excludepkgs'),
  includepkgs: several(' '),
  ...all('enabled gpgcheck repo_gpgcheck skip_if_unavailable module_hotfixes countme enablegroups', flag),
  ...all('async keepalive protect s3_enabled ssl_check_cert_permissions', flag),
  ...all('metalink mirrorlist mirrorlist_expire metadata_expire metadata_expire_filter priority cost', oneLine),
  ...all('bandwidth throttle timeout retries ip_resolve failovermethod http_caching include keepcache', oneLine),
  ...all(
    'deltarpm_percentage deltarpm_metadata_percentage gpgcakey ui_repoid_vars username proxy proxy_username',
    oneLine,
  ),
  password: oneLine().secret(),
  proxy_password: oneLine().secret(),
  sslverify: flag().aliases('validate_certs'),
  sslcacert: oneLine().aliases('ca_cert'),
  sslclientcert: oneLine().aliases('client_cert'),
  sslclientkey: oneLine().aliases('client_key'),
}

/** What a section says, whatever its order, spacing and comments. */
function meaningOf(section: string): string {
  const entries = section.replace(/^[#;].*/gm, '').split(/\n(?=\S)/)
  const tidied = entries.map((entry) =>
    entry
      .trim()
      .replace(/\s*=\s*/, '=')
      .replace(/\s+/g, ' '),
  )
  return tidied.filter(Boolean).sort().join('\n')
}

function sectionFor(name: string, values: Readonly<Record<string, unknown>>): string {
  if (!values.description) throw new ParameterError('description', 'missing required arguments: description')
  if (!values.baseurl && !values.metalink && !values.mirrorlist) {
    throw new ParameterError('baseurl', 'one of the following is required: baseurl, mirrorlist, metalink')
  }
  const given = Object.keys(settings).filter((key) => values[key] !== undefined)
  const rows = [`name = ${values.description}\n`, ...given.map((key) => `${key} = ${values[key]}\n`)]
  return `[${name}]\n${rows.sort().join('')}\n`
}

export const yumRepository = hostModule({
  name: 'yum_repository',
  summary: 'Add, change or remove a repository for dnf or yum.',
  notes: ["The file's other sections and their comments stay as they are."],
  params: {
    name: oneLine().required().describe("The repository's id."),
    description: oneLine(),
    state: oneOf('present', 'absent').default('present'),
    file: text().describe('The name of the file, without `.repo`. `name` by default.'),
    reposdir: path().default('/etc/yum.repos.d'),
    ...settings,
    ...attributeParams,
  },

  observe: (host, { reposdir, file, name }) => observeFile(host, `${reposdir}/${file ?? name}.repo`),

  decide(args, found) {
    const { name, state } = args
    const sections = textOf(found).split(/^(?=\[)/m)
    const at = sections.findIndex((section) => section.startsWith(`[${name}]`))
    const fields = { repo: name, state }
    if (state === 'absent' && at < 0) return { changes: [], fields }
    const wanted = state === 'present' ? sectionFor(name, args) : ''
    if (at < 0) sections.push(/[^\n]$/.test(textOf(found)) ? `\n${wanted}` : wanted)
    else if (meaningOf(sections[at] ?? '') !== meaningOf(wanted)) sections[at] = wanted
    const empty = !sections.some((section) => /^\s*\[/.test(section))
    const decision = empty ? ensureAbsent(found) : ensureContent(found, sections.join(''), args)
    return withFields(quietly(decision), fields)
  },
})
