import { cpSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { folder, ROOT } from './cli.ts'

const SOURCES = 'bin commands docs scripts src templates LICENSE README.md package.json tsconfig.json'.split(' ')

/** A copy to build in, while other tests run the real dist/. With no lock file, it never reinstalls the shared libraries. */
export function copyOfCheckout() {
  const copy = folder()
  for (const name of SOURCES) cpSync(join(ROOT, name), join(copy, name), { recursive: true })
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'))
  return copy
}
