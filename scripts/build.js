// Bundles muster with its dependencies, so that users run exactly the code that was tested.
import { existsSync, rmSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const root = fileURLToPath(new URL('..', import.meta.url))
const entryPoints = { main: 'src/cli/main.ts', commands: 'commands/index.ts', sandbox: 'src/sandbox/main.ts' }

// Bundled CommonJS packages expect these.
const commonJsGlobals = `import { createRequire as __createRequire } from 'node:module';
const require = __createRequire(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;`

rmSync(`${root}dist`, { recursive: true, force: true })
await build({
  absWorkingDir: root,
  entryPoints: Object.fromEntries(Object.entries(entryPoints).filter(([, path]) => existsSync(root + path))),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: ['*.node', 'cpu-features', 'typescript', 'ts-node', 'tsx'],
  banner: { js: commonJsGlobals },
  logLevel: 'warning',
})
