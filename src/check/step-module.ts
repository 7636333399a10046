import type { Registry } from '../modules/registry.ts'
import type { Module } from '../modules/sdk/module.ts'
import type { Step } from '../playbook/model.ts'

/** None if the step is no task, if its module's name is a template, or if the registry lacks it. */
export const moduleOfStep = (step: Step, registry: Registry): Module | undefined =>
  step.kind === 'task' && typeof step.action.module === 'string' ? registry.findModule(step.action.module) : undefined
