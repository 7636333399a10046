import { describe, expect, it } from 'vitest'
import { toDict, toJson } from '../../../../src/core/value.ts'
import { distribution } from '../../../../src/modules/host/system/facts/distribution.ts'
import { DMI, hardware } from '../../../../src/modules/host/system/facts/hardware.ts'
import { localFacts } from '../../../../src/modules/host/system/facts/local.ts'
import { login } from '../../../../src/modules/host/system/facts/login.ts'
import { network } from '../../../../src/modules/host/system/facts/network.ts'
import { packageManager } from '../../../../src/modules/host/system/facts/package-manager.ts'
import { fullName } from '../../../../src/modules/host/system/facts/platform.ts'
import { security } from '../../../../src/modules/host/system/facts/security.ts'
import { storage } from '../../../../src/modules/host/system/facts/storage.ts'
import { virtualization } from '../../../../src/modules/host/system/facts/virtualization.ts'

// Hosts that cannot run here. The differential suite covers a real Debian.
function factsOf(collector, files: Record<string, string>, probes: Record<string, string> = {}) {
  const outputs = { uname: 'Linux web 6.1.0 #1 SMP x86_64\n', ...probes }
  const seen = {
    file: (path) => files[path],
    paths: Object.keys(files),
    exists: (path) => path in files,
    output: (probe) => outputs[probe] ?? '',
  }
  return toJson(toDict(collector.read(seen)))
}

describe('the distribution', () => {
  it.each([
    ['ID=ubuntu\nVERSION_ID="24.04"\nVERSION_CODENAME=noble', '', 'Ubuntu Debian 24.04 24 noble'],
    ['ID="amzn"\nVERSION="2"\nVERSION_ID="2"', '', 'Amazon RedHat 2 2 NA'],
    ['ID="amzn"\nVERSION="2023"\nVERSION_ID="2023"', '', 'Amazon RedHat 2023 2023 NA'],
    ['ID="rhel"\nVERSION="9.4 (Plow)"\nVERSION_ID="9.4"', 'Red Hat release 9.4', 'RedHat RedHat 9.4 9 Plow'],
    ['ID="centos"\nVERSION="7 (Core)"\nVERSION_ID="7"', 'CentOS Linux release 7.9.2009', 'CentOS RedHat 7.9 7 Core'],
    ['ID="centos"\nVERSION="9"\nVERSION_ID="9"', 'CentOS Stream release 9', 'CentOS RedHat 9 9 Stream'],
    ['ID=pop\nNAME="Pop!_OS"\nID_LIKE="ubuntu debian"\nVERSION_ID=22.04', '', 'Pop!_OS Debian 22.04 22 NA'],
  ])('is read from %j', (osRelease, redHat, expected) => {
    const facts = factsOf(distribution, { '/etc/os-release': osRelease, '/etc/redhat-release': redHat })
    const details = ['version', 'major_version', 'release'].map((name) => facts[`distribution_${name}`])
    expect([facts.distribution, facts.os_family, ...details].join(' ')).toBe(expected)
  })

  it.each([
    [['/usr/bin/yum'], 'yum'],
    [['/usr/bin/yum', '/usr/bin/dnf'], 'dnf'],
    [['/usr/bin/dnf', '/usr/bin/apt-get', '/etc/debian_version'], 'apt'],
    [[], 'unknown'],
  ])('with %j has the package manager %s', (paths, pkg_mgr) => {
    expect(factsOf(packageManager, Object.fromEntries(paths.map((path) => [path, ''])))).toEqual({ pkg_mgr })
  })
})

// The types are those that Ansible gave on a host with the same files.
it.each([
  [{ '/.dockerinit': '' }, 'docker'],
  [{ '/run/systemd/container': 'lxc', '/.dockerenv': '' }, 'lxc'],
  [{ '/proc/1/environ': 'A=1\0container=other\0', '/run/systemd/container': 'other' }, 'container'],
  [{ '/proc/1/environ': 'container=docker\0', '/.dockerenv': '' }, 'container'],
  [{ '/proc/1/environ': 'container=lxc-libvirt\0' }, 'lxc'],
  [{ '/proc/1/environ': 'container=podman\0', '/.dockerenv': '' }, 'podman'],
  [{ '/proc/1/cgroup': '0::/system.slice/docker-ab12.scope', '/proc/1/environ': 'container=podman\0' }, 'docker'],
  [{ '/proc/1/cgroup': '0::/machine.slice/machine-lxc-a' }, 'lxc'],
  [{ '/proc/1/cgroup': '0::/system.slice/containerd.service/a' }, 'containerd'],
])('a container with %j is a guest of %s', (files, type) => {
  const facts = factsOf(virtualization, { ...files, '/dev/kvm': '' })
  expect(facts).toMatchObject({ virtualization_type: type, virtualization_role: 'guest' })
  expect(facts.virtualization_tech_guest).toContain('container')
})

describe('an EC2 instance', () => {
  it('is named by DNS where /etc/hosts does not list it', () => {
    const answer = '10.0.0.5  STREAM ip-10-0-0-5.ec2.internal\n10.0.0.5  DGRAM\n'
    expect(fullName('ip-10-0-0-5', '127.0.0.1 localhost', answer)).toBe('ip-10-0-0-5.ec2.internal')
    expect(fullName('ip-10-0-0-5', '127.0.0.1 localhost', '')).toBe('ip-10-0-0-5')
  })

  it.each([
    ['t3.micro', 'Amazon EC2', 'kvm'],
    ['HVM domU', 'Xen', 'xen'],
  ])('of the product %s by %s is a guest of %s', (product, vendor, type) => {
    const facts = factsOf(virtualization, { [`${DMI}/product_name`]: product, [`${DMI}/sys_vendor`]: vendor })
    expect(facts).toMatchObject({ virtualization_type: type, virtualization_role: 'guest' })
  })

  it('counts threads apart from cores, and each Graviton processor as one', () => {
    const intel = (id) => `processor\t: ${id}\nphysical id\t: 0\nsiblings\t: 2\ncpu cores\t: 1\n`
    const counts = (cpuinfo) => {
      const facts = factsOf(hardware, { '/proc/cpuinfo': cpuinfo })
      return ['count', 'cores', 'threads_per_core', 'vcpus'].map((name) => facts[`processor_${name}`])
    }
    expect(counts(intel(0) + intel(1))).toEqual([1, 1, 2, 2])
    expect(counts('processor\t: 0\nBogoMIPS\t: 243\nprocessor\t: 1\nBogoMIPS\t: 243\n')).toEqual([2, 1, 1, 2])
  })

  it('lists its disks and the sizes of what is mounted from them', () => {
    const files = {
      '/proc/mounts': 'proc /proc proc rw 0 0\n/dev/nvme0n1p1 /my\\040data xfs rw 0 0',
      '/sys/block/nvme0n1/size': '16777216',
      '/sys/block/nvme0n1/nvme0n1p1/start': '2048',
      '/sys/block/nvme0n1/nvme0n1p1/size': '1048576',
    }
    const diskLinks = 'lrwxrwxrwx 1 root root 15 Jan 1 00:00 /dev/disk/by-uuid/5a1e -> ../../nvme0n1p1\n'
    expect(factsOf(storage, files, { diskLinks, usage: '4096 100 25 50 40 4096 /my data\n' })).toMatchObject({
      mounts: [{ mount: '/my data', uuid: '5a1e', size_total: 409600, size_available: 102400, inode_used: 10 }],
      devices: { nvme0n1: { size: '8.00 GB', partitions: { nvme0n1p1: { size: '512.00 MB', uuid: '5a1e' } } } },
    })
  })

  it("tells SELinux's mode from its configured one", () => {
    const files = { '/sys/fs/selinux/enforce': '0', '/etc/selinux/config': 'SELINUX=enforcing\nSELINUXTYPE=targeted' }
    expect(factsOf(security, files).selinux).toMatchObject({ mode: 'permissive', config_mode: 'enforcing' })
  })
})

it("reads a local fact in INI as Python's configparser does", () => {
  const text = '[DEFAULT]\nowner = ops\n[web]\nMotto: one\n  two'
  expect(factsOf(localFacts, {}, { localFacts: `/etc/ansible/facts.d/site.fact\0${0}\0${text}\0` })).toEqual({
    local: { site: { web: { owner: 'ops', motto: 'one\ntwo' } } },
  })
})

it('describes a Mac from its own tools', () => {
  const probes = {
    uname: 'Darwin book.local 23.5.0 Darwin Kernel Version 23.5.0: Wed May  1 arm64\n',
    macVersion: '14.5\n',
    login: 'me:********:501:20::0:0:Me:/Users/me:/bin/zsh\n',
    route4: '   route to: default\n    gateway: 192.168.1.1\n  interface: en0\n',
    interfaces:
      'en0: flags=8863<UP,BROADCAST> mtu 1500\n\tether 02:00:00:00:00:01\n\tinet 192.168.1.7 netmask 0xffffff00 broadcast 192.168.1.255\n',
  }
  expect(Object.assign({}, ...[distribution, login, network].map((each) => factsOf(each, {}, probes)))).toMatchObject({
    distribution: 'MacOSX',
    distribution_version: '14.5',
    os_family: 'Darwin',
    user_dir: '/Users/me',
    real_user_id: 501,
    default_ipv4: { address: '192.168.1.7', gateway: '192.168.1.1', netmask: '255.255.255.0', interface: 'en0' },
  })
})
