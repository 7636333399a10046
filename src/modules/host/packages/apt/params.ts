import { type Arguments, boolean, integer, oneOf, path, text } from '../../../sdk/params.ts'
import { lockTimeout } from '../lock.ts'
import { OLD_STATES, packageNames } from '../package-names.ts'

export const retryParams = {
  update_cache_retries: integer().default(5).describe('How many times to try to fetch the package lists.'),
  update_cache_retry_max_delay: integer().default(12).describe('The longest pause between those tries, in seconds.'),
}

export const aptParams = {
  name: packageNames().aliases('package', 'pkg').describe('Such as `nginx`, `nginx=1.22*`, `nginx>=1.22` or `php8*`.'),
  state: oneOf('present', 'absent', 'latest', 'build-dep', 'fixed').default('present').oldChoices(OLD_STATES),
  deb: path().unsetIfEmpty().describe("A .deb file's path on the host, or its URL."),
  upgrade: oneOf('no', 'yes', 'safe', 'full', 'dist').default('no').describe('Upgrade every package.'),
  update_cache: boolean().aliases('update-cache').describe('Fetch the package lists first.'),
  cache_valid_time: integer().default(0).describe('Fetch the lists only if they are older than this many seconds.'),
  ...retryParams,
  default_release: text().aliases('default-release'),
  install_recommends: boolean().aliases('install-recommends'),
  only_upgrade: boolean().default(false).describe('Leave out packages that are not installed.'),
  purge: boolean().default(false).describe('Remove configuration files too.'),
  autoremove: boolean().default(false).describe('Remove packages that nothing needs any more.'),
  fail_on_autoremove: boolean().default(false).describe('Fail rather than remove any package.'),
  autoclean: boolean().default(false).describe('Delete downloads that are out of date.'),
  clean: boolean().default(false).describe('Delete all downloads.'),
  force: boolean().default(false).describe('All three `allow_` parameters at once.'),
  allow_unauthenticated: boolean().default(false).aliases('allow-unauthenticated'),
  allow_downgrade: boolean().default(false).aliases('allow-downgrade', 'allow_downgrades', 'allow-downgrades'),
  allow_change_held_packages: boolean().default(false),
  dpkg_options: text().default('force-confdef,force-confold'),
  policy_rc_d: integer().describe('What policy-rc.d answers meanwhile: 101 keeps services from starting.'),
  lock_timeout: lockTimeout(),
  force_apt_get: boolean().describe('Makes no difference: muster always uses apt-get.'),
  auto_install_module_deps: boolean().describe('Makes no difference: muster needs no python3-apt.'),
}

export type AptArguments = Arguments<typeof aptParams>
