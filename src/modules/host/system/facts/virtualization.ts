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

function containerOf(seen: Seen): string | undefined {
  if (seen.exists('/.dockerenv')) return 'docker'
  return seen.exists('/run/.containerenv') ? 'podman' : seen.file('/run/systemd/container')
}

export const virtualization: Collector = {
  subsets: ['virtual', 'virtualization_type', 'virtualization_role'],
  files: [`${DMI}/product_name`, `${DMI}/sys_vendor`, '/run/systemd/container'],
  marks: ['/.dockerenv', '/run/.containerenv', '/dev/kvm', '/sys/module/kvm'],
  read(seen) {
    const firmware = `${seen.file(`${DMI}/product_name`)} ${seen.file(`${DMI}/sys_vendor`)}`
    const container = containerOf(seen)
    const hypervisor = HYPERVISORS.find(([pattern]) => pattern.test(firmware))?.[1]
    const guest = [container, container && 'container', hypervisor].filter((name) => name !== undefined)
    const host = seen.exists('/dev/kvm') || seen.exists('/sys/module/kvm') ? ['kvm'] : []
    return {
      virtualization_type: guest[0] ?? host[0] ?? 'NA',
      virtualization_role: guest[0] ? 'guest' : host[0] ? 'host' : 'NA',
      virtualization_tech_guest: guest,
      virtualization_tech_host: host,
    }
  },
}
