import { sh } from '../../../connection/script.ts'
import { MusterError, TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChanges, type Change, type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, text } from '../../sdk/params.ts'
import { combine, quietly } from '../shared/decisions.ts'
import { modeParam } from '../shared/file-attributes.ts'
import { type FoundPath, observeFile, textOf } from '../shared/observe-path.ts'
import { rowsOf } from '../shared/program-output.ts'
import { needs, survey } from '../shared/survey.ts'
import { ensureAbsent, ensureContent } from '../shared/write-file.ts'
import { updateCache } from './apt/cache.ts'
import { addKey, readKeyrings, receiveKey, trusts } from './apt/keyrings.ts'
import { retryParams } from './apt/params.ts'
import { fileNameFor, lists, parsePpa, parseSource, SOURCES_FOLDER, withoutSource, withSource } from './apt/sources.ts'
import { LOCK_SECONDS } from './lock.ts'
import { readSource } from './source.ts'

const params = {
  repo: text().required().describe('A line of a sources list, or `ppa:OWNER/NAME`.'),
  state: oneOf('present', 'absent').default('present'),
  filename: text().describe('The name of a new file in sources.list.d, without `.list`.'),
  mode: modeParam(),
  codename: text().describe("For a PPA: the Ubuntu release, if not the host's own."),
  update_cache: boolean().default(true).aliases('update-cache'),
  ...retryParams,
  validate_certs: boolean().default(true),
  install_python_apt: boolean().describe('Makes no difference: muster needs no python3-apt.'),
}
type Wanted = Arguments<typeof params>

const readList = (host: Host, path: string) => observeFile(host, path, { literal: true })

function trustPpa(description: string, { validate_certs }: Wanted): Change {
  return async (host) => {
    const about = (await readSource(host, description, validate_certs)).toString()
    const [, id] = /"signing_key_fingerprint": *"([\dA-F]+)"/.exec(about) ?? []
    if (!id) throw new MusterError(`${description} names no signing key`)
    if (trusts(await readKeyrings(host), id)) return undefined
    const key = await receiveKey(host, 'hkps://keyserver.ubuntu.com', id, validate_certs)
    return applyChanges(host, [addKey(key)])
  }
}

/** A source that cannot be fetched would break every later apt task, so it is taken out again. */
function updateOrUndo(files: readonly FoundPath[], wanted: Wanted): Change {
  return async (host) => {
    try {
      await updateCache(host, wanted, LOCK_SECONDS)
      return undefined
    } catch (error) {
      if (!(error instanceof TaskFailure)) throw error
      for (const { path, content } of files) {
        const now = await readList(host, path)
        await applyChanges(host, (content ? ensureContent(now, content) : ensureAbsent(now)).changes)
      }
      error.hint = 'The sources were put back as they were.'
      throw error
    }
  }
}

function edit(file: FoundPath, source: string, { state, mode }: Wanted): Decision {
  const after = state === 'present' ? withSource(textOf(file), source) : withoutSource(textOf(file), source)
  if (after === '') return ensureAbsent(file)
  return ensureContent(file, after, { mode: mode ?? (file.status ? undefined : 0o644), folders: {} })
}

export const aptRepository = hostModule({
  name: 'apt_repository',
  summary: 'Add or remove a source of packages for apt.',
  notes: ["Fetching a PPA's key from Launchpad has no test."],
  params,

  async observe(host, { repo, state, filename, codename }) {
    const found = await survey(host, {
      program: needs('apt-get', 'This module is for Debian and Ubuntu.'),
      lists: sh`grep -asH deb /etc/apt/sources.list ${SOURCES_FOLDER}/*.list`,
      codename: sh`(. /etc/os-release; printf %s "\${UBUNTU_CODENAME:-$VERSION_CODENAME}")`,
    })
    const ppa = parsePpa(repo, codename ?? found.codename.text)
    const source = ppa?.source ?? parseSource(repo)
    const rows = rowsOf(found.lists.text).map((row) => /^(.*?\.list):(.*)/.exec(row) ?? [])
    const holders = (enabled: boolean) =>
      rows.flatMap(([, path = '', line = '']) => (lists(line, source, enabled) ? [path] : []))
    const ownFile = `${SOURCES_FOLDER}/${filename ?? ppa?.fileName ?? fileNameFor(source)}.list`
    const toAdd = holders(true).length > 0 ? [] : [holders(false)[0] ?? ownFile]
    const paths = state === 'present' ? toAdd : [...new Set(holders(true))]
    return { source, ppa, files: await Promise.all(paths.map((path) => readList(host, path))) }
  },

  decide(wanted, { source, ppa, files }) {
    const { repo, state, update_cache } = wanted
    const edits = quietly(combine(...files.map((file) => edit(file, source, wanted))))
    const changes = [...edits.changes]
    if (files.length > 0 && ppa && state === 'present') changes.unshift(trustPpa(ppa.description, wanted))
    if (files.length > 0 && update_cache) changes.push(updateOrUndo(files, wanted))
    const emptied = files.filter((file) => state === 'absent' && withoutSource(textOf(file), source) === '')
    const created = files.filter(({ status }) => !status)
    return {
      changes,
      differences: edits.differences,
      fields: {
        repo,
        state,
        sources_added: created.map(({ path }) => path),
        sources_removed: emptied.map(({ path }) => path),
      },
    }
  },
})
