import { type Arguments, boolean, oneOf, text } from '../../../sdk/params.ts'
import { lockTimeout } from '../lock.ts'
import { OLD_STATES, packageNames } from '../package-names.ts'

export const dnfParams = {
  name: packageNames()
    .default([])
    .aliases('pkg')
    .describe('Such as `nginx`, `nginx-1.24.0`, `nginx >= 1.24`, `@group`, or the path or URL of an .rpm file.'),
  state: oneOf('present', 'absent', 'latest').oldChoices(OLD_STATES),
  list: text().describe('Only list packages: `installed`, `available`, `updates`, `repos` or a name.'),
  enablerepo: packageNames().default([]),
  disablerepo: packageNames().default([]),
  exclude: packageNames().default([]),
  disable_excludes: text(),
  enable_plugin: packageNames().default([]),
  disable_plugin: packageNames().default([]),
  update_cache: boolean().default(false).aliases('expire-cache'),
  cacheonly: boolean().default(false),
  update_only: boolean().default(false).describe('With `latest`, leave out packages that are not installed.'),
  security: boolean().default(false).describe('With `latest`, take only security updates.'),
  bugfix: boolean().default(false).describe('With `latest`, take only bug fixes.'),
  autoremove: boolean().default(false).describe('Remove packages that nothing needs any more.'),
  allow_downgrade: boolean().default(false),
  allowerasing: boolean().default(false).describe('Remove packages that are in the way.'),
  skip_broken: boolean().default(false),
  best: boolean().describe('Fail if the newest version cannot be installed.'),
  nobest: boolean(),
  install_weak_deps: boolean().default(true),
  download_only: boolean().default(false),
  download_dir: text(),
  disable_gpg_check: boolean().default(false),
  sslverify: boolean().default(true),
  validate_certs: boolean().default(true),
  conf_file: text(),
  installroot: text().default('/'),
  releasever: text(),
  lock_timeout: lockTimeout(),
  use_backend: oneOf('auto', 'dnf', 'dnf4', 'dnf5', 'yum', 'yum4').default('auto'),
  install_repoquery: boolean().describe('Makes no difference: muster needs no repoquery.'),
}

export type DnfArguments = Arguments<typeof dnfParams>
