import { loadBalancers } from '../../../aws/elb/load-balancer.ts'
import { elbService } from '../../../aws/elb/service.ts'
import { boolean, listOf, record, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { awsModule } from '../aws-module.ts'
import { requireOneOf } from '../identity.ts'
import { balance, balancerParams } from './balancer.ts'
import { checkListeners, networkListeners } from './listener-params.ts'

const mapping = { SubnetId: text().required(), AllocationId: text(), PrivateIPv4Address: text(), IPv6Address: text() }

export const elbNetworkLb = awsModule({
  name: 'elb_network_lb',
  summary: 'Create, change or remove a network load balancer, with its listeners.',
  service: elbService,
  manages: [loadBalancers],
  params: {
    ...balancerParams,
    subnet_mappings: listOf(record(mapping)).describe("In place of `subnets`. A subnet's addresses cannot change."),
    listeners: networkListeners(),
    cross_zone_load_balancing: boolean(),
  },
  prepare(args) {
    if (args.state === 'absent') return
    atMostOne(args, 'subnets', 'subnet_mappings')
    requireOneOf(args, 'say where the load balancer goes', 'subnets', 'subnet_mappings')
    checkListeners(args.listeners)
  },

  async run(aws, args) {
    const { changed, fields } = await balance(aws, {
      ...args,
      type: 'network',
      mappings: args.subnet_mappings ?? args.subnets?.map((SubnetId) => ({ SubnetId })) ?? [],
      purgeRules: false,
      attributes: { 'load_balancing.cross_zone.enabled': args.cross_zone_load_balancing },
    })
    return { changed, load_balancer: fields, ...fields }
  },
})
