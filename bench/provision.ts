import assert from 'node:assert/strict'
import type { Server } from 'node:net'
import { startEc2 } from '../src/sandbox/ec2/server.ts'
import { listen, relay } from '../test/support/hosts/network.ts'
import { startHosts } from '../test/support/hosts.ts'
import { workDone } from './configure.ts'
import { against, muster, peers, playbook, seconds, type Tool, timed } from './tools.ts'

const SIZE = 10
const BOOT_SECONDS = 10

/** The sandbox's EC2, with a test host behind each instance, so that any tool can log in at its address. */
async function launchAndConfigure(tool: Tool) {
  const fleet = await startHosts(SIZE)
  const spare = [...fleet.hosts]
  const doors: Promise<{ server: Server }>[] = []
  const boot = ({ publicAddress }) => {
    const host = spare.pop()
    doors.push(listen({ address: publicAddress, port: 22 }, (socket) => relay(socket, host)))
  }
  const ec2 = await startEc2({ bootSeconds: BOOT_SECONDS, machines: { boot, stop() {}, destroy() {} } })
  const variables = ['image=ami-0123456789abcdef0', `key_file=${fleet.keyFile}`]
  const run = await timed(tool, [playbook('provision.yml'), ...variables.flatMap((variable) => ['-e', variable])], {
    AWS_ENDPOINT_URL: ec2.endpoint,
    AWS_URL: ec2.endpoint,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_EC2_METADATA_DISABLED: 'true',
    ANSIBLE_HOST_KEY_CHECKING: 'False',
    ANSIBLE_SSH_COMMON_ARGS: '-o UserKnownHostsFile=/dev/null',
  })
  // Which host stands behind which name, and at which address, is chance.
  const files = (await workDone(fleet)).map((text) => text.replace(/127(\.\d+){3}/g, 'ADDRESS')).sort()
  const work = [run.recap, ec2.totals.launched, files]
  const { calls } = ec2.totals
  for (const { server } of await Promise.all(doors)) server.close()
  await Promise.all([ec2.close(), fleet.stop()])
  return { seconds: run.seconds, calls, work }
}

export async function* provision() {
  const ours = await launchAndConfigure({ ...muster, command: muster.command.with(-1, 'up') })
  yield `muster up: ${seconds(ours.seconds)}, ${ours.calls} API calls`
  if (!peers.Ansible) return
  const theirs = await launchAndConfigure(peers.Ansible)
  assert.deepEqual(ours.work, theirs.work, 'muster and Ansible did not do the same work')
  yield `${against(ours.seconds, 'Ansible', theirs.seconds)}; Ansible made ${theirs.calls} API calls`
}
