import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folder, muster } from '../support/cli.ts'
import { canStartHosts } from '../support/hosts.ts'
import { playOf } from '../support/local-play.ts'
import { useHosts } from '../support/use-hosts.ts'

describe.skipIf(!(await canStartHosts()))('on three hosts with no Python', () => {
  const fleet = useHosts(3, { python: false })

  test.each(['who-changed.yml', 'collect-on-localhost.yml'])('%s holds', async (name) => {
    const { exit, output } = await muster(['run', '-i', fleet.inventory, join(import.meta.dirname, name)])
    expect(exit, output).toBe(0)
  })

  test('the login user sees a new group in the very next task', async () => {
    const tasks = [
      { shell: '! id -nG | grep -w games' },
      { user: { name: fleet.user, groups: 'games', append: true }, become: true },
      { shell: 'id -nG | grep -w games' },
    ]
    const cwd = folder({ 'site.yml': JSON.stringify([playOf('h1', tasks)]) })
    const { exit, output } = await muster(['run', '-i', fleet.inventory, 'site.yml'], { cwd })
    expect(exit, output).toBe(0)
  })
})
