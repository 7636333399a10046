import type { Module } from '../sdk/module.ts'
import { addHost } from './add-host.ts'
import { assert } from './assert.ts'
import { asyncStatus } from './async-status.ts'
import { debug } from './debug.ts'
import { fail } from './fail.ts'
import { groupBy } from './group-by.ts'
import { includeVars } from './include-vars.ts'
import { pause } from './pause.ts'
import { setFact } from './set-fact.ts'
import { setStats } from './set-stats.ts'
import { validateArgumentSpec } from './validate-argument-spec.ts'
import { waitForConnection } from './wait-for-connection.ts'

export const controlModules: readonly Module[] = [
  addHost,
  assert,
  asyncStatus,
  debug,
  fail,
  groupBy,
  includeVars,
  pause,
  setFact,
  setStats,
  validateArgumentSpec,
  waitForConnection,
]
