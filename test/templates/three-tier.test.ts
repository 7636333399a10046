import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { type Finished, folder, muster, ROOT, recap } from '../support/cli.ts'
import { canStartHosts, type Fleet, packageFiles, startHosts, type TestHost } from '../support/hosts.ts'
import { THREE_TIER_PACKAGES } from '../support/tools/needs.ts'

const TEMPLATE = join(ROOT, 'templates/three-tier')

// The lists are made old, as on a new instance. Without fsync, dpkg takes half the time.
const LOCAL_REPOSITORY = String.raw`
mkdir /srv/repository && cd /srv/repository && ln -s /srv/debs/*.deb .
for deb in *.deb; do
  dpkg-deb -f "$deb"; printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "$deb" "$(wc -c <"$deb")" "$(sha256sum "$deb")"
done >Packages
echo 'deb [trusted=yes] file:/srv/repository ./' >/etc/apt/sources.list
echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/quick
touch -d yesterday /var/lib/apt/lists`

it('has a stack file in which check finds nothing', async () => {
  const { exit, output } = await muster(['check', 'stack.yml'], { cwd: TEMPLATE })
  expect(output).not.toMatch(/warning/i)
  expect(exit, output).toBe(0)
})

describe.skipIf(!(await canStartHosts()))('the three-tier template, on hosts with systemd', () => {
  const HOME = folder()
  const tunnels: ChildProcess[] = []
  let fleet: Fleet
  let first: Finished
  const run = () => muster(['run', '--diff', '-v', '-i', fleet.inventory, 'site.yml'], { cwd: TEMPLATE, env: { HOME } })

  /** Test hosts share no network, so one port of `to` is carried into `from`. */
  async function link(from: TestHost, to: TestHost, port: number) {
    const options = [`UserKnownHostsFile=${fleet.knownHosts}`, 'ExitOnForwardFailure=yes'].flatMap((each) => [
      '-o',
      each,
    ])
    const forward = `${to.address}:${port}:${to.address}:${port}`
    const login = ['-F', '/dev/null', '-i', fleet.keyFile, '-p', `${to.port}`, `${fleet.user}@${to.address}`]
    const tunnel = spawn('ssh', [...options, '-L', forward, ...login, 'echo open; cat'])
    tunnels.push(tunnel)
    await once(tunnel.stdout, 'data')
    await from.reach(port, to.address)
  }

  beforeAll(async () => {
    const shared = { '/srv/debs': await packageFiles(THREE_TIER_PACKAGES) }
    fleet = await startHosts(3, { systemd: true, shared, setUp: LOCAL_REPOSITORY })
    const [web, app, db] = fleet.hosts
    appendFileSync(fleet.inventory, `[web]\n${web.name}\n[app]\n${app.name}\n[db]\n${db.name}\n`)
    await Promise.all([link(web, app, 8000), link(app, db, 3306)])
    first = await run()
  }, 300_000)

  afterAll(async () => {
    for (const tunnel of tunnels) tunnel.kill()
    await fleet?.stop()
  })

  it('serves a page from the application, with a count from the database', async () => {
    expect(first.exit, first.output).toBe(0)
    const [web, app, db] = fleet.hosts
    const page = await web.run('curl -fsS http://127.0.0.1/')
    const visits = await db.run("mariadb -Ne 'SELECT COUNT(*) FROM shop.visit'")
    expect(page).toBe(`Visit ${visits.trim()}, served by ${app.name}\n`)
  })

  it("never prints the database's password", () => {
    expect(first.output).not.toContain(readFileSync(join(HOME, '.three-tier/db_password'), 'utf8').trim())
  })

  it('changes nothing on the second run', async () => {
    const { exit, stdout, output } = await run()
    expect(exit, output).toBe(0)
    expect(Object.values(recap(stdout)).map(({ changed }) => changed)).toEqual([0, 0, 0])
  })
})
