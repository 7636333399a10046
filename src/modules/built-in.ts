import { awsModules } from './aws/index.ts'
import { controlModules } from './control/index.ts'
import { commandModules } from './host/commands/index.ts'
import { containerModules } from './host/containers/index.ts'
import { cryptoModules } from './host/crypto/index.ts'
import { databaseModules } from './host/databases/index.ts'
import { fileModules } from './host/files/index.ts'
import { netModules } from './host/net/index.ts'
import { packageModules } from './host/packages/index.ts'
import { securityModules } from './host/security/index.ts'
import { storageModules } from './host/storage/index.ts'
import { systemModules } from './host/system/index.ts'
import { kubernetesModules } from './kubernetes/index.ts'
import type { Families } from './registry.ts'

export const builtInModules: Families = new Map([
  ['Control', controlModules],
  ['Commands', commandModules],
  ['Files', fileModules],
  ['Net', netModules],
  ['Packages', packageModules],
  ['System', systemModules],
  ['Storage', storageModules],
  ['Security', securityModules],
  ['Crypto', cryptoModules],
  ['Databases', databaseModules],
  ['Containers', containerModules],
  ['AWS', awsModules],
  ['Kubernetes', kubernetesModules],
])
