import { packageFiles } from '../../../support/hosts.ts'

export async function host() {
  return { shared: { '/srv/parted': await packageFiles(['parted']) }, setUp: 'dpkg -i /srv/parted/*.deb' }
}
