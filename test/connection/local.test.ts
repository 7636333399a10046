import { realpathSync } from 'node:fs'
import { expect, test } from 'vitest'
import { folder } from '../support/cli.ts'
import { floodContract, shellContract } from './shell-contract.ts'
import { connector, output } from './support.ts'

const local = (settings = {}) => connector().connect({ transport: 'local', ...settings })
const open = () => {
  const connection = local()
  return () => connection.shell()
}

shellContract(open)
floodContract(open)

test('a local shell starts in the given folder', async () => {
  const localFolder = realpathSync(folder())
  expect(await output(local({ localFolder }).shell(), 'pwd -P')).toBe(localFolder)
})

test('ten hosts that delegate to this machine run at the same time', async () => {
  const connection = local({ localFolder: folder() })
  const meet = (index) => `touch ${index}; until [ $(ls | wc -l) = 10 ]; do sleep 0.05; done; echo met`
  const said = await Promise.all(Array.from({ length: 10 }, (_, index) => output(connection.shell(), meet(index))))
  expect(said).toEqual(Array(10).fill('met'))
})
