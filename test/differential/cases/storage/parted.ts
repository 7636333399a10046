import { partedPackages } from '../../../support/tools/needs.ts'

export async function host() {
  return { shared: { '/srv/parted': await partedPackages() }, setUp: 'dpkg -i /srv/parted/*.deb' }
}
