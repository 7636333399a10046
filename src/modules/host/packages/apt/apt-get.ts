import type { Completed } from '../../../../connection/connection.ts'
import { lines, option, type Script, sh, type Word } from '../../../../connection/script.ts'
import { failureOf, type Host } from '../../../sdk/host.ts'
import type { ModuleResult } from '../../../sdk/module.ts'
import { whenUnlocked } from '../lock.ts'
import type { AptArguments } from './params.ts'

function flagsOf(args: AptArguments): Word {
  const { force, install_recommends, purge, autoremove, state } = args
  const dpkgOptions = args.dpkg_options.split(',').filter(Boolean)
  return [
    dpkgOptions.map((each) => ['-o', `Dpkg::Options::=--${each.trim()}`]),
    // muster does the waiting, in the open. And `libstdc++` is a name, not a regular expression.
    ['-o', 'DPkg::Lock::Timeout=0', '-o', 'APT::Cmd::Pattern-Only=true'],
    option('-t', args.default_release || undefined),
    install_recommends !== undefined && ['-o', `APT::Install-Recommends=${install_recommends ? 'yes' : 'no'}`],
    (force || args.allow_unauthenticated) && '--allow-unauthenticated',
    (force || args.allow_downgrade) && '--allow-downgrades',
    (force || args.allow_change_held_packages) && '--allow-change-held-packages',
    args.only_upgrade && '--only-upgrade',
    args.fail_on_autoremove && state !== 'absent' && '--no-remove',
    autoremove && state !== 'build-dep' && '--auto-remove',
    purge && (state === 'absent' || autoremove) && '--purge',
  ]
}

/** Puts a policy-rc.d in place for as long as the subshell lives. */
function policy(status: number): Script {
  return sh`policy=/usr/sbin/policy-rc.d
if [ -e $policy ] || [ -h $policy ]; then mv $policy $policy.$$ || exit; trap 'mv -f $policy.$$ $policy' EXIT
else trap 'rm -f $policy' EXIT; fi
trap 'exit 1' HUP INT PIPE TERM
printf '#!/bin/sh\nexit %d\n' ${status} >$policy && chmod 755 $policy || exit`
}

function failure(completed: Completed) {
  const stderr = completed.stderr.toString()
  const virtual = /Package (\S+) is a virtual package provided by:((?:\n +.*)+)/.exec(completed.stdout.toString())
  if (virtual) {
    const error = failureOf(completed, `Package '${virtual[1]}' has no installation candidate: several provide it`)
    error.hint = `Name one of ${virtual[2]?.match(/(?<=^ +)\S+/gm)?.join(', ')}.`
    return error
  }
  const missing = /Unable to locate package (\S+)|Package '(\S+)' has no installation candidate/.exec(stderr)
  const error = failureOf(
    completed,
    missing ? `No package matching '${missing[1] ?? missing[2]}' is available` : undefined,
  )
  if (missing) error.hint = 'Check the name. A new instance also needs update_cache: true.'
  if (stderr.includes('are you root?')) error.hint = 'The task needs become: true.'
  return error
}

/** What apt-get said that it would do, from the first list of packages to the totals. */
function planIn(stdout: string): string | undefined {
  const totals = /^(\d+) upgraded, (\d+) newly installed, (?:\d+ (reinstalled|downgraded), )*(\d+) to remove.*\n/m.exec(
    stdout,
  )
  if (!totals) return undefined
  const counted = totals.slice(1).some((count) => count !== undefined && count !== '0')
  if (!counted && !/^\d+ not fully installed/m.test(stdout)) return undefined
  return stdout.slice(Math.max(0, stdout.search(/^The following/m)), totals.index + totals[0].length)
}

/** Runs apt-get, which in check mode only simulates. `before` may prepare for it, or call `exit`. */
export async function aptGet(host: Host, args: AptArguments, words: Word, before?: Script): Promise<ModuleResult> {
  const { check } = host
  const script = lines([
    sh`export DEBIAN_FRONTEND=noninteractive DEBIAN_PRIORITY=critical`,
    before,
    sh`(`,
    args.policy_rc_d !== undefined && !check && policy(args.policy_rc_d),
    sh`apt-get -y ${flagsOf(args)} ${check && '--simulate'} ${words})`,
  ])
  const completed = await whenUnlocked(host, script, args.lock_timeout, { followed: !host.check })
  if (completed.status !== 0) throw failure(completed)
  const [stdout, stderr] = [completed.stdout.toString(), completed.stderr.toString()]
  const plan = planIn(stdout) ?? /^Del .*/ms.exec(stdout)?.[0]
  return {
    fields: { changed: plan !== undefined, stdout, stderr },
    differences: plan === undefined ? [] : [{ note: plan.trimEnd() }],
  }
}
