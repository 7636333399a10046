import { hashSync } from 'bcryptjs'

export { DOCKER_HOST as host } from '../../../support/hosts/docker.ts'

const REGISTRY = `
version: 0.1
storage: {filesystem: {rootdirectory: /var/lib/docker-registry}}
http: {addr: "127.0.0.1:5000"}
auth: {htpasswd: {realm: test, path: /etc/docker/registry/users}}
`

export async function prepare(host) {
  await host.run('cat > /etc/docker/registry/users', `builder:${hashSync("it's secret", 4)}\n`)
  await host.run('cat > /etc/docker/registry/config.yml; systemctl restart docker-registry', REGISTRY)
}
