import { basename, extname, relative } from 'node:path'
import { MusterError, type Position } from '../core/errors.ts'
import { nearest } from '../core/nearest.ts'
import type { Registry } from '../modules/registry.ts'
import { ansibleModuleName, ansibleModuleNames } from '../playbook/ansible-modules.ts'

const DIRECTIVES = ['include_tasks', 'import_tasks', 'include_role', 'import_role', 'meta', 'block', 'local_action']

export function missingModule(name: string, at: Position | undefined, registry: Registry): MusterError {
  const file = registry.ansibleModuleFile?.(name)
  if (file !== undefined) {
    return new MusterError(`${name} is a module for Ansible, in ${relative('.', file)}`, {
      at,
      hint: `Add --with-ansible to run this task through an installed Ansible, or write it as library/${basename(file, extname(file))}.ts.`,
    })
  }
  if (ansibleModuleName(name)) {
    return new MusterError(`${name} is an Ansible module that muster does not have`, {
      at,
      hint: 'Add --with-ansible to run this task through an installed Ansible, or do its work with command.',
    })
  }
  const [, collection = '', short = name] = /^(.*\.)?(.*)$/s.exec(name) ?? []
  const known = [...registry.moduleNames(), ...DIRECTIVES]
  const real = nearest(short, ansibleModuleNames())
  const meant = nearest(name, known) ?? nearest(short, known) ?? (real && collection + real)
  const otherwise =
    short === 'import_playbook'
      ? 'import_playbook goes at the top level of a playbook, beside the plays.'
      : `Your own module goes in library/${short}.ts. For one that only Ansible finds, add --with-ansible.`
  return new MusterError(`unknown module "${name}"`, { at, hint: meant ? `Did you mean "${meant}"?` : otherwise })
}
