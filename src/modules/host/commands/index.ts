import type { Module } from '../../sdk/module.ts'
import { command } from './command.ts'
import { expectPrompts } from './expect.ts'
import { make } from './make.ts'
import { ping } from './ping.ts'
import { raw } from './raw.ts'
import { reboot } from './reboot.ts'
import { script } from './script.ts'
import { shell } from './shell.ts'
import { waitFor } from './wait-for.ts'
import { waitForHealth } from './wait-for-health.ts'

export const commandModules: readonly Module[] = [
  ...[command, shell, raw, script, expectPrompts, make],
  ...[ping, waitFor, waitForHealth, reboot],
]
