import type { Module } from '../../sdk/module.ts'
import { assemble } from './assemble.ts'
import { blockinfile } from './blockinfile.ts'
import { copy } from './copy.ts'
import { createArchive } from './create-archive.ts'
import { fetch } from './fetch.ts'
import { file } from './file.ts'
import { find } from './find.ts'
import { htpasswd } from './htpasswd.ts'
import { iniFile } from './ini-file.ts'
import { lineinfile } from './lineinfile.ts'
import { replace } from './replace.ts'
import { slurp } from './slurp.ts'
import { stat } from './stat.ts'
import { synchronize } from './synchronize.ts'
import { tempfile } from './tempfile.ts'
import { template } from './template.ts'
import { unarchive } from './unarchive.ts'

export const fileModules: readonly Module[] = [
  file,
  copy,
  template,
  assemble,
  lineinfile,
  blockinfile,
  replace,
  iniFile,
  htpasswd,
  stat,
  find,
  slurp,
  fetch,
  tempfile,
  createArchive,
  unarchive,
  synchronize,
]
