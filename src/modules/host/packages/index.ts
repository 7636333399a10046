import type { Module } from '../../sdk/module.ts'
import { apt } from './apt.ts'
import { aptKey } from './apt-key.ts'
import { aptRepository } from './apt-repository.ts'
import { deb822Repository } from './deb822-repository.ts'
import { debconf } from './debconf.ts'
import { dnf } from './dnf.ts'
import { dpkgDivert } from './dpkg-divert.ts'
import { dpkgSelections } from './dpkg-selections.ts'
import { gem } from './gem.ts'
import { npm } from './npm.ts'
import { anyPackage } from './package.ts'
import { packageFacts } from './package-facts.ts'
import { pip } from './pip.ts'
import { rpmKey } from './rpm-key.ts'
import { snap } from './snap.ts'
import { yumRepository } from './yum-repository.ts'

export const packageModules: readonly Module[] = [
  ...[anyPackage, packageFacts, apt, aptKey, aptRepository, deb822Repository, debconf, dpkgSelections, dpkgDivert],
  ...[dnf, yumRepository, rpmKey, snap, pip, npm, gem],
]
