import type { Module } from '../../sdk/module.ts'
import { getUrl } from './get-url.ts'
import { git } from './git.ts'
import { uri } from './uri.ts'

export const netModules: readonly Module[] = [getUrl, uri, git]
