import type { Collector, Seen } from './collector.ts'
import { DMI } from './hardware.ts'

/** What the firmware's product and vendor say of the hypervisor. EC2's Nitro is KVM; its older types are Xen. */
const HYPERVISORS = [
  [/HVM domU|Xen/, 'xen'],
  [/Amazon EC2|KVM|QEMU|Bochs|DigitalOcean|Google|Hetzner/, 'kvm'],
  [/OpenStack/, 'openstack'],
  [/VMware/, 'VMware'],
  [/VirtualBox|innotek/, 'virtualbox'],
  [/Microsoft Corporation/, 'VirtualPC'],
  [/Parallels/, 'parallels'],
] as const

const CONTROL_GROUPS = [
  [/\/docker(\/|-[\da-f]+\.scope)/, 'docker'],
  [/\/lxc\/|\/machine\.slice\/machine-lxc/, 'lxc'],
  [/\/system\.slice\/containerd\.service/, 'containerd'],
] as const

/** All signs of a container. Roles compare the first with lists of names, so their order and spelling are Ansible's. */
function containersOf(seen: Seen): string[] {
  const cgroups = seen.file('/proc/1/cgroup') ?? ''
  // Only root can read it.
  const declared = /(?:^|\0)container=([^\0]+)/.exec(seen.file('/proc/1/environ') ?? '')?.[1]
  return [
    CONTROL_GROUPS.find(([pattern]) => pattern.test(cgroups))?.[1],
    declared && (/^(lxc|podman)/.exec(declared)?.[0] ?? 'container'),
    seen.file('/run/systemd/container'),
    seen.exists('/.dockerenv') || seen.exists('/.dockerinit') ? 'docker' : undefined,
  ].filter((name) => name !== undefined)
}

export const virtualization: Collector = {
  subsets: ['virtual', 'virtualization_type', 'virtualization_role'],
  files: [`${DMI}/product_name`, `${DMI}/sys_vendor`, '/run/systemd/container', '/proc/1/cgroup', '/proc/1/environ'],
  marks: ['/.dockerenv', '/.dockerinit', '/dev/kvm', '/sys/module/kvm'],
  read(seen) {
    const firmware = `${seen.file(`${DMI}/product_name`)} ${seen.file(`${DMI}/sys_vendor`)}`
    const containers = containersOf(seen)
    const hypervisor = HYPERVISORS.find(([pattern]) => pattern.test(firmware))?.[1]
    const guest = [...new Set([...containers, containers[0] && 'container', hypervisor])].filter(
      (name) => name !== undefined,
    )
    const host = seen.exists('/dev/kvm') || seen.exists('/sys/module/kvm') ? ['kvm'] : []
    return {
      virtualization_type: guest[0] ?? host[0] ?? 'NA',
      virtualization_role: guest[0] ? 'guest' : host[0] ? 'host' : 'NA',
      virtualization_tech_guest: guest,
      virtualization_tech_host: host,
    }
  },
}
