import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chai, describe, expect, test } from 'vitest'
import { MusterError } from '../../src/core/errors.ts'
import { Template } from '../../src/core/value.ts'
import { resolve } from '../../src/jinja/index.ts'
import { dumpJson, parseJson } from '../../src/python/json.ts'
import { scopeOf } from '../jinja/scope.ts'

// Each .jsonl file holds templates, with the results that ansible-core 2.20.3 gave for them over vars.yml.
const folder = join(import.meta.dirname, 'expressions')

/** Ignores the order of keys, but tells 2 from 2.0 and true from 1. */
const canonical = (value) => dumpJson(parseJson(dumpJson(value)), { sortKeys: true, ensureAscii: false })

describe.each(readdirSync(folder).filter((name) => name.endsWith('.jsonl')))('%s', (name) => {
  chai.config.truncateThreshold = 0
  const scope = scopeOf(readFileSync(join(folder, 'vars.yml'), 'utf8'), { folder })
  for (const line of readFileSync(join(folder, name), 'utf8').trimEnd().split('\n')) {
    const recorded = parseJson(line)
    const evaluate = () => resolve(new Template(recorded.get('template')), scope)
    test(`${recorded.get('id')} ${JSON.stringify(recorded.get('template'))}`, () => {
      if (recorded.has('error')) expect(evaluate).toThrow(MusterError)
      else expect(canonical(evaluate())).toBe(canonical(recorded.get('expect')))
    })
  }
})
