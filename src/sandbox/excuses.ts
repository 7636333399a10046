// What cannot work on a sandbox machine, told by the words that it fails with.
import type { Status } from './protocol.ts'

const NEEDS_INTERNET =
  /No package matching|Unable to locate package|no installation candidate|Failed to fetch|without --internet|Failed to update|No matching distribution|Failed to download/i
const NEEDS_NETWORK =
  /Could not resolve|failure (resolving|in name resolution)|Name or service not known|Unknown host|ENOTFOUND|EAI_AGAIN|Network is unreachable|Failed to connect to (?!localhost|127\.0\.0\.1|bus)\S+ port \d+ after 0 ms/i
const NEEDS_SYSTEMD =
  /not been booted with systemd|cannot tell whether \S+ is running|Failed to connect to .*bus|Could not find the requested service|is for systemd|systemctl(: command)? not found|has no systemctl/i
const NEEDS_USERS =
  /Invalid argument|Operation not permitted|Permission denied|Permission changes failed|are you root|one user only/i
const NEEDS_KERNEL =
  /\/proc\/sys|\/sys\/|\/lib\/modules|modprobe|\/dev\/(sd|xvd|nvme|loop)|swapon|mount: .*permission denied|permission denied on key|Unit \w+\.target is masked/i

export function excuseFor(
  { machines, internet, whyNoSystemd }: Status,
  module: string,
  said: string,
): string | undefined {
  if (!internet && (NEEDS_INTERNET.test(said) || NEEDS_NETWORK.test(said))) {
    return 'Sandbox machines have no internet. If this needs it, add --internet.'
  }
  if (NEEDS_NETWORK.test(said)) {
    return 'Sandbox machines have no DNS, and reach the internet only through the proxy that $http_proxy names.'
  }
  if (/(requested service|Unit) sshd?\b/.test(said)) {
    return 'The sandbox itself answers SSH for its machines, which have an sshd only if your computer has one.'
  }
  if (whyNoSystemd && NEEDS_SYSTEMD.test(said)) {
    const root = machines === 'single-user' ? 'stop it and run muster with sudo, or ' : ''
    return `The sandbox runs no systemd here: ${whyNoSystemd}. To rehearse services, ${root}use a computer where it can.`
  }
  if (/^(sysctl|filesystem)$/.test(module) || NEEDS_KERNEL.test(said)) {
    return "Sandbox machines share your computer's kernel: they cannot change it or reboot, and have no block devices."
  }
  if (machines === 'single-user' && NEEDS_USERS.test(said)) {
    return 'In a sandbox that root did not start, a machine has one user and cannot install packages. Stop it, and run muster with sudo.'
  }
  return undefined
}
