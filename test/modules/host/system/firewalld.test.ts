import { describe, expect, it } from 'vitest'
import { toDict } from '../../../../src/core/value.ts'
import { firewalld } from '../../../../src/modules/host/system/firewalld.ts'
import { readArguments } from '../../../../src/modules/sdk/read-arguments.ts'

const answer = (status: number, text: string) => ({ ok: status === 0, status, text })
const [YES, NO] = [answer(0, 'yes\n'), answer(1, 'no\n')]

function commands(args, found = {}) {
  const wanted = readArguments(firewalld.params, toDict({ state: 'enabled', ...args }))
  const { changes } = firewalld.decide(wanted, { running: true, runtime: NO, stored: NO, ...found })
  return changes.map(({ text }) => text.replaceAll("'", '').replace(/ +/g, ' ').trim())
}

describe('firewalld', () => {
  it.each([
    [{ service: 'http', timeout: 5 }, {}, ['firewall-cmd --add-service=http --timeout=5']],
    [{ service: 'http' }, { runtime: YES }, []],
    [{ port: '80/tcp', permanent: true }, {}, ['firewall-cmd --permanent --add-port=80/tcp']],
    [{ port: '80/tcp', permanent: true, immediate: true }, { stored: YES }, ['firewall-cmd --add-port=80/tcp']],
    [{ interface: 'eth1', zone: 'dmz' }, {}, ['firewall-cmd --zone=dmz --change-interface=eth1']],
    [{ masquerade: false }, { runtime: YES }, ['firewall-cmd --remove-masquerade']],
    [
      { service: 'ssh', state: 'disabled', permanent: true, immediate: true, offline: true },
      { running: false, stored: YES },
      ['firewall-offline-cmd --remove-service-from-zone=ssh'],
    ],
    [
      { port_forward: [{ port: 80, proto: 'tcp', toport: 8080 }] },
      {},
      ['firewall-cmd --add-forward-port=port=80:proto=tcp:toport=8080'],
    ],
    [
      { zone: 'shop', state: 'present', permanent: true },
      { stored: answer(112, 'Error: INVALID_ZONE') },
      ['firewall-cmd --permanent --new-zone=shop'],
    ],
    [{ target: 'DROP', permanent: true }, { stored: answer(0, 'DROP\n') }, []],
    [
      { target: 'DROP', permanent: true },
      { stored: answer(0, 'default\n') },
      ['firewall-cmd --permanent --set-target=DROP'],
    ],
  ])('given %j and finding %j runs %j', (args, found, expected) => {
    expect(commands(args, found)).toEqual(expected)
  })

  it.each([
    [{ service: 'http', port: '80/tcp' }, {}, 'mutually exclusive'],
    [{ service: 'http' }, { running: false }, 'not running'],
    [{ service: 'http', state: 'present' }, {}, 'only for a zone'],
    [{ zone: 'shop', state: 'present' }, {}, 'only with permanent'],
    [{ service: 'tea', state: 'disabled' }, { runtime: answer(101, 'Error: INVALID_SERVICE: tea') }, 'INVALID_SERVICE'],
  ])('refuses %j, finding %j', (args, found, message) => {
    expect(() => commands(args, found)).toThrow(message)
  })
})
