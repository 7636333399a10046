import { expect, it } from 'vitest'
import { parseMode } from '../../../src/modules/host/shared/file-mode.ts'

it.each([
  [0o644, 0o600, false, 0o644],
  ['644', 0o600, false, 0o644],
  ['0o2750', 0o600, true, 0o2750],
  ['u+x', 0o644, false, 0o744],
  ['+w', 0o444, false, 0o644],
  ['a=rX', 0o644, false, 0o444],
  ['a=rX', 0o744, false, 0o555],
  ['a=rX', 0o600, true, 0o555],
  ['g=u,o=', 0o705, false, 0o770],
  ['u=rwx-w+s,+t', 0o000, true, 0o5500],
  ['g=rx', 0o2775, true, 0o755],
])('reads the mode %s', (given, mode, directory, expected) => {
  expect(parseMode(given, 'mode')({ mode, directory, umask: 0o022 })).toBe(expected)
})

it.each(['rwx', '0899', 'u=rw,', '17777', -1, true])('refuses the mode %s', (given) => {
  expect(() => parseMode(given, 'mode')).toThrow('octal or symbolic')
})
