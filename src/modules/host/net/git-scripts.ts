import { hostPath, lines, option, type Script, sh } from '../../../connection/script.ts'
import type { GitArgs } from './git-params.ts'

/** What `version` turned out to be. */
export interface Revision {
  readonly kind: 'branch' | 'tag' | 'commit'
  readonly name: string
  /** Unknown for a commit that the host does not have yet. */
  readonly commit: string | undefined
}

/** Defines `git` for the lines that follow, and `$dest`. git must fail, not wait, where it would ask a question. */
function preamble(args: GitArgs): Script {
  const { key_file, accept_hostkey, accept_newhostkey, ssh_opts, umask } = args
  const checking = accept_hostkey ? 'no' : accept_newhostkey && 'accept-new'
  const ssh = [
    ssh_opts,
    checking && `-o StrictHostKeyChecking=${checking}`,
    key_file && '-o IdentitiesOnly=yes -i "$MUSTER_GIT_KEY"',
  ]
  return lines([
    sh`export GIT_TERMINAL_PROMPT=0; dest=${hostPath(args.dest ?? '')} program=${hostPath(args.executable)}
command -v "$program" >/dev/null || { echo "the host has no $program: install it in an earlier task" >&2; exit 1; }
git() { command "$program" "$@"; }`,
    key_file ? sh`MUSTER_GIT_KEY=${hostPath(key_file)}; export MUSTER_GIT_KEY` : undefined,
    ssh.some(Boolean) &&
      sh`export GIT_SSH_COMMAND="\${GIT_SSH_COMMAND:-\${GIT_SSH:-ssh}} -o BatchMode=yes "${ssh.filter(Boolean).join(' ')}`,
    umask !== undefined && sh`umask ${umask.toString(8)}`,
  ])
}

const submoduleStatus = ({ recursive, bare }: GitArgs) =>
  recursive && !bare ? sh`[ ! -f .gitmodules ] || git submodule status --recursive` : sh`:`

/** Prints, with NULs between: the commit, branch, URL, changed files, submodules, `version` as a commit, and remote refs. */
export function inspection(args: GitArgs): Script {
  const { repo, remote, version, bare, update } = args
  const refs = ['HEAD', `refs/heads/${version}`, `refs/tags/${version}`, `refs/tags/${version}^{}`]
  return sh`${preamble(args)}
if [ -n "$dest" ] && [ -e "$dest"/${bare ? 'config' : '.git'} ]; then
  CDPATH= cd -- "$dest" && git rev-parse --git-dir >/dev/null || exit
  git rev-parse -q --verify HEAD || echo unborn; printf '\0'
  branch=$(git symbolic-ref -q HEAD); printf '%s\0' "$branch"
  git config --get ${`remote.${remote}.url`}; printf '\0'
  ${bare ? sh`:` : sh`GIT_OPTIONAL_LOCKS=0 git status --porcelain -uno --ignore-submodules=untracked || exit`}; printf '\0'
  ${submoduleStatus(args)}; printf '\0'
  git rev-parse -q --verify ${`${version}^{commit}`}; printf '\0'
  ${!update && sh`exit 0`}
else branch=; printf '\0\0\0\0\0\0'; fi
git ls-remote --symref -- ${repo} ${refs} $branch`
}

const depthFor = ({ depth = 0, refspec }: GitArgs, { kind }: Revision) =>
  option('--depth', depth > 0 && (kind !== 'commit' || refspec) ? depth : undefined)

function clone(args: GitArgs, target: Revision): Script {
  const { repo, remote, bare, reference, single_branch, refspec } = args
  const flags = [
    bare ? '--bare' : ['--origin', remote],
    depthFor(args, target),
    single_branch && '--single-branch',
    target.kind !== 'commit' && args.version !== 'HEAD' && ['--branch', target.name],
    option('--reference', reference ? hostPath(reference) : undefined),
  ]
  return lines([
    sh`git clone -q ${flags} -- ${repo} "$dest"; CDPATH= cd -- "$dest"`,
    bare && remote !== 'origin' && sh`git remote add ${remote} ${repo}`,
    refspec !== undefined && sh`git fetch -q ${depthFor(args, target)} ${remote} ${refspec}`,
  ])
}

function fetch(args: GitArgs, target: Revision): Script {
  const { repo, remote, bare, refspec, force } = args
  const branches = (name: string) => `+refs/heads/${name}:refs/${bare ? 'heads' : `remotes/${remote}`}/${name}`
  const narrow = target.kind !== 'commit' && (args.single_branch || depthFor(args, target))
  const own = target.kind === 'tag' ? `+refs/tags/${target.name}:refs/tags/${target.name}` : branches(target.name)
  const wanted = narrow ? [own] : ['--tags', branches('*'), target.kind === 'tag' && own]
  return sh`CDPATH= cd -- "$dest"
git remote set-url ${remote} ${repo} 2>/dev/null || git remote add ${remote} ${repo}
git fetch -q ${(force || bare) && '--force'} ${depthFor(args, target)} ${remote} ${wanted} ${refspec}`
}

function checkOut({ remote, recursive, track_submodules, force }: GitArgs, { kind, name }: Revision): Script {
  const place =
    kind === 'branch'
      ? ['-B', name, `refs/remotes/${remote}/${name}`]
      : ['--detach', kind === 'tag' ? `refs/tags/${name}` : `${name}^{commit}`]
  return lines([
    sh`git checkout -q --force ${place} --`,
    recursive &&
      sh`if [ -f .gitmodules ]; then git submodule -q sync --recursive
git submodule -q update --init --recursive ${track_submodules && '--remote'} ${force && '--force'}; fi`,
  ])
}

/** Clones or updates, and prints the commit and, after a NUL, the submodules. */
export function synchronisation(args: GitArgs, target: Revision, exists: boolean): Script {
  return lines([
    preamble(args),
    sh`set -e; {`,
    (exists ? fetch : clone)(args, target),
    !args.bare && checkOut(args, target),
    sh`} >&2; git rev-parse HEAD; printf '\0'; ${submoduleStatus(args)}`,
  ])
}
