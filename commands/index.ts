import check from './check.ts'
import completion from './completion.ts'
import doc from './doc.ts'
import init from './init.ts'
import run from './run.ts'
import { SandboxStart, SandboxStatus, SandboxStop } from './sandbox.ts'

export const COMMANDS = {
  check,
  completion,
  doc,
  init,
  run,
  'sandbox:start': SandboxStart,
  'sandbox:status': SandboxStatus,
  'sandbox:stop': SandboxStop,
}
