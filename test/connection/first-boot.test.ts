// The wait for the real cloud-init, which each test starts on a new host, from a seed on the disk.
import { describe, expect, onTestFinished, test } from 'vitest'
import { canStartHosts, startHosts } from '../support/hosts.ts'
import { eventually } from '../support/patience.ts'
import { connector, instanceAt, loginTo, output } from './support.ts'

const HOLD = 'touch /tmp/began; until [ -e /tmp/go ]; do sleep 0.1; done; echo set up >/srv/state'

/** Gives a host whose user data has begun, and goes on only once /tmp/go is there. */
async function booting(userData: object, afterwards = '') {
  const fleet = await startHosts(1, { system: 'Debian 13', systemd: true })
  onTestFinished(fleet.stop)
  const [host] = fleet.hosts
  const settings = { users: [], ssh_deletekeys: false, ssh_genkeytypes: [], runcmd: [HOLD], ...userData }
  await host.run(
    `mkdir -p /var/lib/cloud/seed/nocloud; cd /var/lib/cloud/seed/nocloud; cat >user-data; echo 'instance-id: i-1' >meta-data
    rm /etc/cloud/cloud-init.disabled; systemctl mask sshd-keygen.service systemd-networkd-wait-online.service
    systemctl daemon-reload; systemctl start --no-block cloud-init.target`,
    `#cloud-config\n${JSON.stringify(settings)}`,
  )
  await eventually(() => host.run('test -e /tmp/began'))
  await host.run(afterwards)
  const { instances } = instanceAt(host.address, { fresh: true })
  const { connect, events } = connector({ instances })
  const connection = connect(loginTo(fleet))
  const progress = []
  const { signal } = new AbortController()
  const ready = connection.waitUntilReady({ timeoutSeconds: 100, signal, onProgress: (text) => progress.push(text) })
  await Promise.race([ready, eventually(() => expect(progress).toContain('cloud-init is still running'))])
  await host.run('touch /tmp/go')
  await ready
  return { progress, events, state: await output(connection.shell(), 'cat /srv/state') }
}

describe.skipIf(!(await canStartHosts('Debian 13')))('the first login waits for cloud-init', () => {
  test.each([
    ['where its folder is closed to the login user, as on RHEL', 'chmod 700 /run/cloud-init'],
    ['where that user has no sudo either', 'chmod 700 /run/cloud-init; rm /etc/sudoers.d/login-users'],
  ])('%s', async (_, closing) => {
    expect(await booting({}, closing)).toEqual({
      progress: ['cloud-init is still running'],
      events: [],
      state: 'set up',
    })
  })

  test('when an early stage has failed and the last one still runs', async () => {
    const { progress, events, state } = await booting(
      { bootcmd: ['false'] },
      '! cloud-init status >/tmp/said; grep -x "status: error" /tmp/said',
    )
    expect([progress, state]).toEqual([['cloud-init is still running'], 'set up'])
    expect(events).toMatchObject([{ problem: { message: 'cloud-init ended with an error on h1' } }])
  })
})
