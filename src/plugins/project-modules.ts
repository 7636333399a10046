import { basename, extname } from 'node:path'
import { decodeText, readBytes } from '../core/disk.ts'
import type { Problem } from '../core/errors.ts'
import type { Module } from '../modules/sdk/module.ts'
import { pluginFilesIn, shadowing } from './folders.ts'
import type { Importer } from './typescript/importer.ts'
import { ownModule } from './typescript/own-module.ts'

/** As in Ansible, `ansible.builtin.NAME` never means a project's own. */
export const ownName = (written: string): string => written.replace(/^ansible\.legacy\./, '')

/** A folder named library may be another program's, whose user.ts must not be run, nor hide `user`. */
export const isForMuster = (file: string): boolean => decodeText(readBytes(file), file).includes('muster-ec2')

/** The modules in a project's `library` folders. A file runs only once a task names it. */
export class ProjectModules {
  readonly files = new Map<string, string>()
  readonly #forAnsible = new Map<string, string>()
  readonly #loaded = new Map<string, Module>()
  readonly #importer: Importer
  readonly #isBuiltIn: (name: string) => boolean

  constructor(importer: Importer, isBuiltIn: (name: string) => boolean) {
    this.#importer = importer
    this.#isBuiltIn = isBuiltIn
  }

  add(folder: string): Problem[] {
    return pluginFilesIn(folder).flatMap((file) => {
      const name = basename(file, extname(file))
      if (['', '.py', '.sh', '.ps1'].includes(extname(file))) this.#forAnsible.set(name, file)
      if (extname(file) !== '.ts' || (this.#isBuiltIn(name) && !isForMuster(file))) return []
      const earlier = this.files.get(name)
      if (earlier) return shadowing(`the module ${name}`, earlier, { file, line: 1, column: 1 })
      this.files.set(name, file)
      return []
    })
  }

  find(written: string): Module | undefined {
    if (this.files.size === 0) return undefined
    const name = ownName(written)
    const file = this.files.get(name)
    if (file && !this.#loaded.has(name)) this.#loaded.set(name, ownModule(name, file, this.#importer))
    return this.#loaded.get(name)
  }

  fileForAnsible(written: string): string | undefined {
    return this.#forAnsible.get(ownName(written))
  }
}
