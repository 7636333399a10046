import { keepSecret } from '../../../secrets/secrets.ts'
import { type Arguments, anything, boolean, integer, path, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { parseMode } from '../shared/file-mode.ts'

/** Text that git must not take for an option. */
const operand = () =>
  text().map((value, name) => {
    if (value.startsWith('-')) throw new ParameterError(name, `${name} must not start with a dash`)
    return value
  })

const ARCHIVE = 'Run git archive in a command task.'
const VERIFY = 'Run git verify-commit in a command task.'

export const gitParams = {
  repo: operand()
    .map((repo) => {
      keepSecret(/^\w+:\/\/[^/:@]*:([^/@]+)@/.exec(repo)?.[1] ?? '')
      // With a plain path, git would take no notice of `depth`.
      return repo.startsWith('/') ? `file://${repo}` : repo
    })
    .required()
    .aliases('name'),
  dest: path().describe('Required, unless `clone` is false.'),
  version: operand().default('HEAD').describe('A branch, tag or commit.'),
  remote: operand().default('origin'),
  refspec: operand().describe('More to fetch, for a `version` that no branch or tag leads to.'),
  force: boolean().default(false).describe('Discard changes to tracked files.'),
  clone: boolean().default(true).describe('If false, only report what a clone would get.'),
  update: boolean().default(true).describe('If false, leave a repository that exists as it is.'),
  depth: integer().describe('Fetch only this many commits.'),
  single_branch: boolean().default(false),
  bare: boolean().default(false),
  reference: path().describe('A repository on the host to borrow objects from.'),
  recursive: boolean().default(true).describe('Check out submodules too.'),
  track_submodules: boolean().default(false).describe('Move submodules to the tips of their branches.'),
  accept_hostkey: boolean().default(false).describe("Do not check the SSH server's key."),
  accept_newhostkey: boolean().default(false).describe("Accept the SSH server's key if none is known."),
  key_file: path().describe('A private key on the host.'),
  ssh_opts: text(),
  executable: path().default('git'),
  umask: anything().map((value, name) => parseMode(value, name)({ mode: 0, directory: false, umask: 0 })),
  separate_git_dir: refused('Run git clone --separate-git-dir in a command task.'),
  archive: refused(ARCHIVE),
  archive_prefix: refused(ARCHIVE),
  verify_commit: refused(VERIFY, false),
  gpg_allowlist: refused(VERIFY).aliases('gpg_whitelist'),
}

export type GitArgs = Arguments<typeof gitParams>
