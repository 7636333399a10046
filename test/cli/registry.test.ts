import { describe, expect, it } from 'vitest'
import { checkPlaybooks } from '../../src/check/check.ts'
import { builtInRegistry } from '../../src/cli/registry.ts'
import { holds } from '../../src/jinja/index.ts'
import { createRegistry } from '../../src/modules/registry.ts'
import { defineModule } from '../../src/modules/sdk/module.ts'
import { run, scopeOf } from '../jinja/scope.ts'
import { load, withTasks } from '../playbook/load.ts'

const builtIn = builtInRegistry()

const libraryWith = (kind: string, name: string, routine) => ({
  ...builtIn.library,
  [kind]: new Map([...builtIn.library[kind], [name, routine]]),
})

describe('a template uses the library of its own scope', () => {
  it.each([
    ['filters', '{{ 1 | mine }}', (answer) => answer],
    ['filters', "{{ [1] | map('mine') | first }}", (answer) => answer],
    ['tests', '{{ 1 is mine }}', (answer) => answer],
    ['lookups', "{{ lookup('mine') }}", (answer) => [answer]],
  ])('%s in %s', (kind, text, resultOf) => {
    const answering = (answer) => scopeOf('{}', { library: libraryWith(kind, 'mine', () => resultOf(answer)) })
    expect(run(text, answering(true))).toBe(true)
    expect(run(text, answering(false))).toBe(false)
    expect(() => run(text)).toThrow(/unknown \w+ "mine"/)
  })

  it('even for a filter that is never reached', () => {
    const condition = { text: 'true or (1 | mine)' }
    expect(holds(condition, scopeOf('{}', { library: libraryWith('filters', 'mine', () => 1) }))).toBe(true)
    expect(() => holds(condition, scopeOf())).toThrow('unknown filter "mine"')
  })
})

describe('check', () => {
  const mine = (about = {}) =>
    defineModule({ name: 'mine', summary: '', params: {}, ...about, run: () => ({ fields: {} }) })
  const registryWith = (module, library = builtIn.library) =>
    createRegistry(new Map([...builtIn.families, ['Own', [module]]]), library)

  function checker(tasks: string) {
    const { playbook, loader } = load({ 'site.yml': withTasks(tasks) })
    return (registry) =>
      checkPlaybooks([playbook], { registry, loader, withAnsible: false, mode: 'check' }).map(({ message }) => message)
  }

  it('knows the modules and filters of the registry that it is given, and no others', () => {
    const messages = checker('- mine:\n- debug: {msg: "{{ 1 | mine }}"}')
    expect(
      messages(
        registryWith(
          mine(),
          libraryWith('filters', 'mine', () => 1),
        ),
      ),
    ).toEqual([])
    expect(messages(builtIn)).toEqual(['unknown module "mine"', 'unknown filter "mine"'])
  })

  it("learns from a module's declaration whether it logs in", () => {
    const messages = checker('- {mine: , connection: winrm}')
    expect(messages(registryWith(mine()))).toEqual([])
    expect(messages(registryWith(mine({ needsHost: 'shell' })))).toEqual([expect.stringContaining('winrm')])
  })
})
