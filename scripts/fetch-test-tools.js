// Fetches everything that the tests need, side by side, so that no test has to wait for a download.
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

// Node 20 cannot import TypeScript.
const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('../test/support/tools/needs.ts', import.meta.url))],
  bundle: true,
  write: false,
  format: 'esm',
  platform: 'node',
})
const { fetchAll } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)

try {
  await fetchAll()
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
}
