// Bundles muster with its dependencies, so that users run exactly the code that was tested.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { licenceNotices } from './licence-notices.js'

const root = fileURLToPath(new URL('..', import.meta.url))

/** Each AWS service's calls, and with them its client. */
const awsServices = readdirSync(`${root}src/aws`)
  .filter((name) => existsSync(`${root}src/aws/${name}/service.ts`) && name !== 'runtime')
  .map((name) => [`aws-${name}`, { entry: `./src/aws/${name}/actions.ts`, imported: /^\.\/actions\.ts$/, from: name }])

/** Heavy libraries get bundles of their own, which most runs never read. */
const APART = {
  ...Object.fromEntries(awsServices),
  ssh2: { entry: 'ssh2', imported: /^ssh2$/ },
  sucrase: { entry: 'sucrase', imported: /^sucrase$/ },
  tar: { entry: 'tar', imported: /^tar$/ },
  sshpk: { entry: 'sshpk', imported: /^sshpk$/ },
}

const loadWhenNeeded = {
  name: 'load-when-needed',
  setup({ onResolve, onLoad }) {
    for (const [name, { imported, from }] of Object.entries(APART)) {
      onResolve({ filter: imported }, ({ resolveDir }) =>
        !from || resolveDir === `${root}src/aws/${from}` ? { path: name, namespace: 'apart' } : undefined,
      )
    }
    onResolve({ filter: /load\.js$/, namespace: 'apart' }, () => ({ external: true }))
    onLoad({ filter: /./, namespace: 'apart' }, ({ path }) => ({
      contents: `module.exports = require('../bin/load.js')('${path}')`,
    }))
  },
}

const common = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: ['*.node', 'cpu-features', 'typescript', 'ts-node', 'tsx'],
  metafile: true,
  // Less to read at every start. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 160,
  legalComments: 'none',
  logLevel: 'warning',
}

/** One function each, for bin/load.js to call. */
const loadable = {
  ...common,
  format: 'cjs',
  entryNames: '[name].bundle',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__url' },
  banner: {
    js: `(function (module, exports, require, __filename, __dirname) { 'use strict';
const __url = require('node:url').pathToFileURL(__filename).href;`,
  },
  footer: { js: '})' },
}

// Bundled CommonJS packages expect these.
const commonJsGlobals = `import { createRequire as __createRequire } from 'node:module';
const require = __createRequire(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;`

rmSync(`${root}dist`, { recursive: true, force: true })
const bundles = await Promise.all([
  build({ ...loadable, entryPoints: { muster: 'src/cli/main.ts' }, plugins: [loadWhenNeeded] }),
  build({ ...loadable, entryPoints: Object.entries(APART).map(([out, { entry }]) => ({ in: entry, out })) }),
  build({ ...common, entryPoints: { sandbox: 'src/sandbox/main.ts' }, format: 'esm', banner: { js: commonJsGlobals } }),
  build({
    ...common,
    entryPoints: { thread: 'src/computing/thread-main.ts', peer: 'src/computing/peer-main.ts' },
    outExtension: { '.js': '.cjs' },
  }),
])
// One character beyond ASCII makes the whole bundle slower to decode. A library has this one in a regular expression.
const main = `${root}dist/muster.bundle.js`
writeFileSync(main, readFileSync(main, 'utf8').replaceAll('\x9b', '\\x9b'))
cpSync(`${root}src/plugins/python/muster_plugins.py`, `${root}dist/python/muster_plugins.py`)
cpSync(`${root}src/plugins/typescript/muster-ec2.d.ts`, `${root}dist/muster-ec2.d.ts`)
const sources = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))
writeFileSync(`${root}dist/THIRD-PARTY-NOTICES.txt`, licenceNotices(root, sources))
