import { launchTemplates, versionsOf } from '../../../../aws/ec2/launch-template.ts'
import { awsModule } from '../../aws-module.ts'
import { snakeCase } from '../../results.ts'
import { filters } from '../../shared-params.ts'
import { idsParam, listedFields, listResources } from '../listing.ts'

export const ec2LaunchTemplateInfo = awsModule({
  name: 'ec2_launch_template_info',
  summary: 'List launch templates, with their versions.',
  manages: [],
  params: { launch_template_ids: idsParam(), filters: filters().default([]) },

  async run(aws, args) {
    const shown = (await listResources(aws, launchTemplates, args.filters, args.launch_template_ids)).map(
      async (each) => ({
        ...listedFields(each),
        versions: (await versionsOf(aws.ec2, each)).map(snakeCase),
      }),
    )
    return { changed: false, launch_templates: await Promise.all(shown) }
  },
})
