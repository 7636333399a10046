import type { Value } from '../../core/value.ts'
import type { Module } from './module.ts'

/** A null is taken for a parameter that was left out. This gives it another meaning, in a module with no `observe`. */
export const nullMeans = (parameter: string, value: Value, module: Module): Module => ({
  ...module,
  run: (given, task) => module.run(given.get(parameter) === null ? new Map(given).set(parameter, value) : given, task),
})
