import { expect, test } from 'vitest'
import { tellingLines } from '../../src/connection/cloud-init.ts'

test("the log's last lines are those of the last stage, without what differs from host to host", () => {
  const log = [
    "Cloud-init v. 25.1 running 'init' at Tue, 01 Dec 2026 10:00:00 +0000. Up 4.11 seconds.",
    'Generating public/private ed25519 key pair.',
    "Cloud-init v. 25.1 running 'modules:final' at Tue, 01 Dec 2026 10:00:05 +0000. Up 9.52 seconds.",
    'no such bucket\r',
    '2026-12-01 10:00:06,123 - cc_scripts_user.py[WARNING]: Failed to run module scripts_user',
    'Cloud-init v. 25.1 finished at Tue, 01 Dec 2026 10:00:06 +0000. Up 10.40 seconds',
    '',
  ]
  expect(tellingLines(log.join('\n'))).toEqual([
    'no such bucket',
    'cc_scripts_user.py[WARNING]: Failed to run module scripts_user',
  ])
})
