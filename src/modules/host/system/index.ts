import type { Module } from '../../sdk/module.ts'
import { alternatives } from './alternatives.ts'
import { authorizedKey } from './authorized-key.ts'
import { cron } from './cron.ts'
import { filesystem } from './filesystem.ts'
import { firewalld } from './firewalld.ts'
import { getent } from './getent.ts'
import { group } from './group.ts'
import { growVolumes } from './grow-volumes.ts'
import { hostname } from './hostname.ts'
import { knownHosts } from './known-hosts.ts'
import { localeGen } from './locale-gen.ts'
import { modprobe } from './modprobe.ts'
import { mount } from './mount.ts'
import { mountFacts } from './mount-facts.ts'
import { prepareVolume } from './prepare-volume.ts'
import { service } from './service.ts'
import { serviceFacts } from './service-facts.ts'
import { setup } from './setup.ts'
import { sysctl } from './sysctl.ts'
import { systemdService } from './systemd-service.ts'
import { sysvinit } from './sysvinit.ts'
import { teamKeys } from './team-keys.ts'
import { timezone } from './timezone.ts'
import { ufw } from './ufw.ts'
import { user } from './user.ts'

export const systemModules: readonly Module[] = [
  ...[setup, service, systemdService, serviceFacts, user, group, getent, authorizedKey, teamKeys, knownHosts],
  ...[cron, hostname, timezone, sysctl, mount, filesystem, growVolumes, prepareVolume, alternatives, ufw, firewalld],
  ...[sysvinit, localeGen, modprobe, mountFacts],
]
