import { CANONICAL } from '../../../aws/ec2/image-names.ts'
import { MusterError } from '../../../core/errors.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { awsModule } from '../aws-module.ts'
import { findImages } from '../ec2/images/ec2-ami-info.ts'

const VOLUME_TYPES = { ebs: ['standard'], 'ebs-ssd': ['gp2', 'gp3'], 'ebs-io1': ['io1'] }

export const ec2AmiSearch = awsModule({
  name: 'ec2_ami_search',
  summary: "Find Canonical's newest image of an Ubuntu release, as Ansible did before 2.5. Its id is under `ami`.",
  manages: [],
  notes: ['It asks EC2, and so needs credentials. Ansible read a list on the web.'],
  params: {
    distro: oneOf('ubuntu').required(),
    release: text().required().describe('Its code name, such as `xenial`.'),
    stream: oneOf('server', 'desktop').default('server'),
    store: oneOf('ebs', 'ebs-ssd', 'ebs-io1', 'instance-store').default('ebs'),
    arch: oneOf('amd64', 'i386').default('amd64'),
    virt: oneOf('paravirtual', 'hvm').default('paravirtual'),
  },
  async run(aws, { release, stream, store, arch, virt }) {
    const Filters = [
      { Name: 'name', Values: [`ubuntu/images/*ubuntu-${release}-*-${arch}-${stream}-*`] },
      { Name: 'virtualization-type', Values: [virt] },
      store === 'instance-store'
        ? { Name: 'root-device-type', Values: [store] }
        : { Name: 'block-device-mapping.volume-type', Values: VOLUME_TYPES[store] },
    ]
    const newest = (await findImages(aws, { Owners: [CANONICAL], Filters })).at(-1)
    if (!newest) {
      throw new MusterError(`${aws.ec2.region} has no ${virt} image of Ubuntu ${release} for ${arch} on ${store}`, {
        hint: 'Newer releases come only with "virt: hvm" and "store: ebs-ssd".',
      })
    }
    const { ImageId: ami, KernelId: aki = null, RamdiskId: ari = null, Name = '' } = newest
    return { changed: false, ami, aki, ari, serial: Name.replace(/.*-/, ''), tag: 'release' }
  },
})
