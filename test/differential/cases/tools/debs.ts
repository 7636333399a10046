import { packageFiles } from '../../../support/hosts.ts'
import { toolPackages } from '../../../support/tools/needs.ts'

/** A host on which the files that match `debs` are installed. Only Ansible needs the Python libraries. */
export const hostWith = (debs: string) => async (system) => {
  const shared = { '/srv/debs': await toolPackages(system) }
  const setUp = debs && `cd /srv/debs; DEBIAN_FRONTEND=noninteractive dpkg -i ${debs}`
  if (!process.env.DIFFERENTIAL_RECORD) return { shared, setUp }
  const libraries = await packageFiles(['python3-debian', 'python3-pexpect'], system)
  return { shared: { ...shared, '/srv/python': libraries }, setUp: `${setUp}\ndpkg -i /srv/python/*.deb` }
}
