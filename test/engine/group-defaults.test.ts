import { expect, it } from 'vitest'
import { localProject, playOf } from '../support/local-play.ts'

it("gives each group of module_defaults to its own modules, and to no other's", async () => {
  // Each value is refused as it is read, so no server is asked.
  const module_defaults = {
    'group/community.postgresql.all': { login_port: 'of-postgresql' },
    'group/community.mysql.all': { login_port: 'of-mysql' },
    'group/docker': { tls: 'of-docker' },
    'group/kubernetes.core.k8s': { validate_certs: 'of-k8s' },
  }
  const tasks = [
    { postgresql_db: { name: 'a' } },
    { mysql_db: { name: 'a' } },
    { docker_volume: { name: 'a' } },
    { k8s_info: { kind: 'Node' } },
  ].map((task) => ({ ...task, ignore_errors: true }))
  const { stdout } = await localProject([playOf('h1', tasks, { module_defaults })]).run()
  const refused = [...stdout.matchAll(/^fatal: .*?of-(\w+)/gm)].map(([, group]) => group)
  expect(refused, stdout).toEqual(['postgresql', 'mysql', 'docker', 'k8s'])
})
