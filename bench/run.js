// npm run bench [-- NAME...]: builds muster and the benchmark, and starts it. docs/performance.md has the method.
import '../scripts/set-up.js'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))
await build({
  entryPoints: { 'muster-bench': 'bench/main.ts', 'muster-floor': 'bench/floor.ts' },
  outdir: 'node_modules/.cache',
  outExtension: { '.js': '.mjs' },
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
})
await import('../node_modules/.cache/muster-bench.mjs')
