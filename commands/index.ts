import check from './check.ts'
import completion from './completion.ts'
import showConsole from './console.ts'
import cp from './cp.ts'
import doc from './doc.ts'
import down from './down.ts'
import exec from './exec.ts'
import image from './image.ts'
import init from './init.ts'
import install from './install.ts'
import inventory from './inventory.ts'
import plan from './plan.ts'
import { Start, Stop } from './power.ts'
import reap from './reap.ts'
import run from './run.ts'
import { SandboxStart, SandboxStatus, SandboxStop } from './sandbox.ts'
import schema from './schema.ts'
import ssh from './ssh.ts'
import status from './status.ts'
import up from './up.ts'
import {
  VaultCreate,
  VaultDecrypt,
  VaultEdit,
  VaultEncrypt,
  VaultEncryptString,
  VaultRekey,
  VaultView,
} from './vault.ts'

export const COMMANDS = {
  check,
  completion,
  console: showConsole,
  cp,
  doc,
  down,
  exec,
  image,
  init,
  install,
  inventory,
  plan,
  reap,
  run,
  schema,
  'sandbox:start': SandboxStart,
  'sandbox:status': SandboxStatus,
  'sandbox:stop': SandboxStop,
  ssh,
  start: Start,
  status,
  stop: Stop,
  up,
  'vault:create': VaultCreate,
  'vault:decrypt': VaultDecrypt,
  'vault:edit': VaultEdit,
  'vault:encrypt': VaultEncrypt,
  'vault:encrypt_string': VaultEncryptString,
  'vault:rekey': VaultRekey,
  'vault:view': VaultView,
}
