import { TaskFailure } from '../../../core/errors.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { attributeDifference } from '../shared/file-difference.ts'
import { type GitArgs, gitParams } from './git-params.ts'
import { inspection, type Revision, synchronisation } from './git-scripts.ts'

async function observe(host: Host, args: GitArgs) {
  if (args.accept_hostkey && args.accept_newhostkey) atMostOne(args, 'accept_hostkey', 'accept_newhostkey')
  if (!args.dest && args.clone) throw new TaskFailure('the destination directory must be specified unless clone=no')
  if (args.depth && !args.refspec && /^[\da-f]{40}$/.test(args.version)) {
    host.warn('git fetches the whole history to find a commit, whatever depth says', 'Add a refspec that leads to it.')
  }
  const completed = await host.run(inspection(args), { foreign: true })
  if (completed.status !== 0) throw failureOf({ ...completed, stdout: Buffer.alloc(0) })
  const fields = completed.stdout
    .toString()
    .split('\0')
    .map((field) => field.trimEnd())
  const [commit = '', branch, url, modified, submodules = '', known, refs = ''] = fields
  return { commit, branch, url, modified, submodules, known, refs }
}

type Found = Awaited<ReturnType<typeof observe>>

function targetOf({ version }: GitArgs, { refs, known, branch: current = '' }: Found): Revision {
  const rows = refs.split('\n').map((line) => line.split('\t'))
  const at = (ref: string) => rows.find(([value, name]) => name === ref && !value?.startsWith('ref:'))?.[0]
  if (version === 'HEAD') {
    // A checkout stays on its branch, for as long as the remote has it.
    const tip = current && at(current)
    if (tip) return { kind: 'branch', name: current.slice('refs/heads/'.length), commit: tip }
    const branch = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(refs)?.[1]
    const commit = at('HEAD')
    if (!commit) {
      throw new TaskFailure('the repository has no default branch', {}, { hint: 'Name a branch in version.' })
    }
    return branch ? { kind: 'branch', name: branch, commit } : { kind: 'commit', name: commit, commit }
  }
  const [head, tag] = [at(`refs/heads/${version}`), at(`refs/tags/${version}^{}`) ?? at(`refs/tags/${version}`)]
  if (head ?? tag) return { kind: head ? 'branch' : 'tag', name: version, commit: head ?? tag }
  return { kind: 'commit', name: version, commit: known || undefined }
}

/** Whether there is nothing to fetch or check out, which then costs no second round trip. */
function isCurrent(args: GitArgs, found: Found, target: Revision): boolean {
  const onBranch = target.kind !== 'branch' || found.branch === `refs/heads/${target.name}`
  const mayHaveMoved = args.bare || args.refspec !== undefined || (args.track_submodules && found.submodules !== '')
  return target.commit === found.commit && onBranch && !mayHaveMoved && !/^[-+]/m.test(found.submodules)
}

export const git = hostModule({
  name: 'git',
  summary: 'Check out a git repository on the host.',
  notes: ['If `version` is already checked out and has not moved, nothing is fetched. `--diff` shows the two commits.'],
  params: gitParams,
  observe,

  decide(args, found) {
    const exists = found.commit !== ''
    const before = exists ? found.commit : null
    if (exists && !args.update) return unchanged({ before, after: before })
    const modified = Boolean(found.modified)
    if (modified && !args.force) {
      const hint = `To discard them, add force: true.\n${found.modified}`
      throw new TaskFailure(
        `Local modifications exist in the destination: ${args.dest} (force=no).`,
        { before },
        { hint },
      )
    }
    const target = targetOf(args, found)
    if (target.kind === 'commit' && !target.commit && !args.refspec && !/^[\da-f]{4,64}$/i.test(target.name)) {
      throw new TaskFailure(`the repository has no branch or tag named ${target.name}`)
    }
    const after = target.commit ?? target.name
    if (!exists && !args.clone) return unchanged({ changed: true, before, after })

    const moved = exists && found.url !== args.repo
    const fields = {
      before,
      after,
      remote_url_changed: exists ? moved : undefined,
      msg: modified ? `Local modifications exist in the destination: ${args.dest}` : undefined,
    }
    if (!modified && !moved && isCurrent(args, found, target)) return unchanged(fields)
    const synchronise: Change = async (host) => {
      const [head = '', submodules = ''] = (
        await host.output(synchronisation(args, target, exists), { foreign: true })
      ).split('\0')
      const others = submodules.trimEnd() !== found.submodules
      return {
        after: head.trim(),
        changed: modified || moved || others || head.trim() !== before,
        submodules_changed: others || undefined,
      }
    }
    return {
      changes: [synchronise],
      fields: { ...fields, changed: modified || moved || after !== before },
      differences:
        after === before ? [] : [attributeDifference(args.dest ?? '', { commit: [before ?? 'none', after] })],
    }
  },
})
