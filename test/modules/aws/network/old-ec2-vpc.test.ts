import { expect, test } from 'vitest'
import { taskRunner } from '../../../support/aws-tasks.ts'
import { ec2ForTest } from '../../../support/ec2.ts'

const TASK = `
    - ec2_vpc:
        state: present
        cidr_block: 10.4.0.0/16
        resource_tags: {Team: shop}
        subnets:
          - {cidr: 10.4.1.0/24, az: us-east-1b, resource_tags: {Tier: web}}
          - {cidr: 10.4.2.0/24}
        internet_gateway: yes
        route_tables:
          - {subnets: [10.4.1.0/24], routes: [{dest: 0.0.0.0/0, gw: igw}]}
          - {subnets: [10.4.2.0/24]}
      register: r_made`

test.each(['run', 'up'])('under %s, ec2_vpc makes a whole network once', async (command) => {
  const ec2 = await ec2ForTest()
  const site = taskRunner(ec2)
  const { results, output } = await site[command](TASK)
  expect(results.made, output).toMatchObject({
    changed: true,
    vpc: { id: results.made.vpc_id, cidr_block: '10.4.0.0/16' },
    subnets: [{ cidr: '10.4.1.0/24', az: 'us-east-1b', resource_tags: { Tier: 'web' } }, { cidr: '10.4.2.0/24' }],
  })
  const Filters = [{ Name: 'association.subnet-id', Values: [results.made.subnets[0].id] }]
  const { RouteTables } = await ec2.client.describeRouteTables({ Filters })
  expect(RouteTables[0].Routes.map(({ GatewayId }) => GatewayId)).toEqual(['local', results.made.igw_id])
  expect((await site[command](TASK)).results.made).toEqual({ ...results.made, changed: false })
})
