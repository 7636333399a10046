import type { Module } from '../../module.ts'
import { blockinfile } from './blockinfile.ts'
import { file } from './file.ts'
import { lineinfile } from './lineinfile.ts'
import { replace } from './replace.ts'
import { slurp } from './slurp.ts'
import { stat } from './stat.ts'

export const fileModules: readonly Module[] = [file, lineinfile, blockinfile, replace, stat, slurp]
