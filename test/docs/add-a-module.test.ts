import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import ts from 'typescript'
import { expect, test } from 'vitest'
import { copyOfCheckout } from '../support/checkout.ts'
import { recap } from '../support/cli.ts'
import { canRunSandbox, sandboxForTest } from '../support/sandbox.ts'
import { QUICK } from '../support/stack.ts'
import { asStackFile } from './examples.ts'
import { readPage } from './pages.ts'

const block = (wanted: string) => readPage('ARCHITECTURE.md').blocks.find(({ language }) => language === wanted).code
const copy = copyOfCheckout()
const file = join(copy, /^\/\/ (\S+)/.exec(block('ts'))[1])
writeFileSync(file, block('ts'))

test("the example module passes the project's type check", () => {
  const { compilerOptions } = JSON.parse(readFileSync(join(copy, 'tsconfig.json'), 'utf8'))
  const { options } = ts.convertCompilerOptionsFromJson(compilerOptions, copy)
  // The AWS SDK's declarations take seconds to read, and a host module uses none of them.
  const fileExists = (path: string) => !path.includes('/@aws-sdk/') && ts.sys.fileExists(path)
  const program = ts.createProgram([file], options, { ...ts.createCompilerHost(options), fileExists })
  const errors = program.getSemanticDiagnostics(program.getSourceFile(file))
  expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))).toEqual([])
})

test.skipIf(!(await canRunSandbox()))('once listed and built, it changes a host once', async () => {
  const index = join(dirname(file), 'index.ts')
  const listed = readFileSync(index, 'utf8').replace('Module[] = [', '$& gitConfig,')
  writeFileSync(index, `import { gitConfig } from './git-config.ts'\n${listed}`)
  execFileSync(process.execPath, [join(copy, 'scripts/build.js')])

  const home = sandboxForTest({ 'stack.yml': asStackFile(block('yaml')) })
  const up = () => home.run([process.execPath, join(copy, 'bin/run.js'), 'up', 'stack.yml', '--sandbox'], QUICK)
  for (const changed of [1, 0]) {
    const { output } = await up()
    expect(recap(output)['web-1'], output).toMatchObject({ changed, failed: 0, unreachable: 0 })
  }
})
