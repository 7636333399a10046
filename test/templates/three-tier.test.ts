import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createReadStream, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { basename, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { muster, ROOT, recap } from '../support/cli.ts'
import { canRunSystemd, type Home, homeOf } from '../support/sandbox.ts'
import { threeTierPackages } from '../support/tools/needs.ts'

const INDEX = String.raw`for deb in *.deb; do
  dpkg-deb -f "$deb"; printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "$deb" "$(wc -c <"$deb")" "$(sha256sum "$deb")"
done`

/** An address for documentation, which nothing but the stand-in for the controller's proxy hears of. */
const SOURCES = `#!/bin/sh
rm -rf /etc/apt/sources.list.d/*
echo 'deb [trusted=yes] http://198.51.100.7/ ./' >/etc/apt/sources.list`

it('has a stack file in which check finds nothing', async () => {
  const { exit, output } = await muster(['check', 'stack.yml'], { cwd: join(ROOT, 'templates/three-tier') })
  expect(output).not.toMatch(/warning/i)
  expect(exit, output).toBe(0)
})

describe.skipIf(!(await canRunSystemd()))(
  'the three-tier template, in the sandbox with a repository on loopback',
  () => {
    const repository = createServer()
    let home: Home
    let [offline, first] = []
    const UP = ['up', 'stack.yml', '--sandbox', '--diff', '-v']
    const on = async (host: string, command: string) =>
      (await home.ok(['ssh', 'stack.yml', '--sandbox', host, '--', command])).stdout

    beforeAll(async () => {
      const debs = await threeTierPackages()
      const index = execFileSync('sh', ['-c', INDEX], { cwd: debs })
      repository.on('request', ({ url }, response) => {
        const name = decodeURIComponent(basename(url))
        if (name === 'Packages') response.end(index)
        else if (existsSync(join(debs, name))) createReadStream(join(debs, name)).pipe(response)
        else response.writeHead(404).end()
      })
      await once(repository.listen(0, '127.0.0.1'), 'listening')

      home = homeOf('root')
      expect((await home.ok(['init', 'three-tier'])).stdout).toContain('--sandbox --internet')
      const file = join(home.home, 'stack.yml')
      writeFileSync(
        file,
        readFileSync(file, 'utf8').replace('defaults: {', `defaults: {user_data: ${JSON.stringify(SOURCES)}, `),
      )
      offline = await home.muster(UP)
      first = await home.ok([...UP, '--internet'], { http_proxy: `http://127.0.0.1:${repository.address().port}` })
    }, 300_000)

    afterAll(async () => {
      repository.close()
      await home?.remove()
    })

    it('first says that it needs --internet', () => {
      expect([offline.exit, offline.output]).toEqual([2, expect.stringContaining('add --internet')])
    })

    it('serves a page from the application, with a count from the database', async () => {
      const page = await on('web-1', 'curl -fsS http://127.0.0.1/')
      const visits = await on('db-1', "sudo mariadb -Ne 'SELECT COUNT(*) FROM shop.visit'")
      expect(page).toMatch(new RegExp(`^Visit ${visits.trim()}, served by app-[12]\n$`))
    })

    it("never prints the database's password", () => {
      expect(first.output).not.toContain(readFileSync(join(home.home, '.three-tier/db_password'), 'utf8').trim())
    })

    it('changes nothing on the second run', async () => {
      expect(Object.values(recap((await home.ok(UP)).stdout)).map(({ changed }) => changed)).toEqual([0, 0, 0, 0, 0])
    })
  },
)
