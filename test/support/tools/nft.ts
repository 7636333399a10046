import { chmodSync, cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { debianPrograms, findProgram } from '../tools.ts'

export const nftPrograms = async () => findProgram('nft') ?? debianPrograms('nftables')

/** Puts nft on the PATH where the machine lacks it, and gives the function that takes it away. */
export async function provideNft() {
  const programs = await nftPrograms()
  if (typeof programs === 'string') return undefined
  // Sandboxes of other users run it too, and they cannot read the cache.
  const [cached, copy] = [join(dirname(programs.path('nft')), '../..'), mkdtempSync(join(tmpdir(), 'muster-nft-'))]
  cpSync(cached, copy, { recursive: true, verbatimSymlinks: true })
  chmodSync(copy, 0o755)
  const libraries = programs.env.LD_LIBRARY_PATH?.replaceAll(cached, copy) ?? ''
  const script = `#!/bin/sh\nLD_LIBRARY_PATH='${libraries}' exec '${copy}/usr/sbin/nft' "$@"\n`
  writeFileSync(join(copy, 'nft'), script, { mode: 0o755 })
  process.env.PATH = `${process.env.PATH}:${copy}`
  return () => rmSync(copy, { recursive: true, force: true })
}
