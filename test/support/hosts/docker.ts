import type { HostOptions } from '../hosts.ts'

export const DOCKER_PACKAGES = ['docker.io', 'docker-cli', 'docker-compose', 'docker-registry']

// A test host may use neither the kernel's keyring nor BPF, so runc is told to do without both.
const DAEMON = {
  'storage-driver': 'vfs',
  'exec-opts': ['native.cgroupdriver=cgroupfs'],
  'default-runtime': 'nested',
  runtimes: {
    nested: {
      runtimeType: 'io.containerd.runc.v2',
      options: { NoNewKeyring: true, BinaryName: '/usr/local/bin/nested-runc' },
    },
  },
}

/** Starts dockerd with the image tiny:1, which is busybox. */
const SET_UP = `
printf '#!/bin/sh\\nexec runc --rootless=true "$@"\\n' > /usr/local/bin/nested-runc
chmod +x /usr/local/bin/nested-runc
echo '${JSON.stringify(DAEMON)}' > /etc/docker/daemon.json
systemctl restart docker
mkdir -p /srv/tiny/bin && cd /srv/tiny
cp /usr/bin/busybox bin/
/usr/lib/gnu/cp --parents -L $(ldd bin/busybox | grep -o '/[^ ]*') .
for name in sh sleep echo true false; do ln -s busybox bin/$name; done
tar c . | docker import -c 'CMD ["sleep", "999"]' -c 'ENV FROM=image' -c 'LABEL from=image' -c 'STOPSIGNAL KILL' - tiny:1
`

/** Debian 13, since its Compose is the plugin. */
export const DOCKER_HOST: HostOptions = { system: 'Debian 13', systemd: true, packages: DOCKER_PACKAGES, setUp: SET_UP }
