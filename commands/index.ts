import check from './check.ts'
import completion from './completion.ts'
import doc from './doc.ts'
import down from './down.ts'
import exec from './exec.ts'
import init from './init.ts'
import inventory from './inventory.ts'
import plan from './plan.ts'
import reap from './reap.ts'
import run from './run.ts'
import { SandboxStart, SandboxStatus, SandboxStop } from './sandbox.ts'
import schema from './schema.ts'
import ssh from './ssh.ts'
import status from './status.ts'
import up from './up.ts'

export const COMMANDS = {
  check,
  completion,
  doc,
  down,
  exec,
  init,
  inventory,
  plan,
  reap,
  run,
  schema,
  'sandbox:start': SandboxStart,
  'sandbox:status': SandboxStatus,
  'sandbox:stop': SandboxStop,
  ssh,
  status,
  up,
}
