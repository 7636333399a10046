import { isPlaceholder } from '../../../aws/placeholders.ts'
import { hostedZones } from '../../../aws/route53/hosted-zone.ts'
import { canonicalName } from '../../../aws/route53/names.ts'
import { dnsRecords, findRecord, keyOf, setsAt } from '../../../aws/route53/record.ts'
import { route53Service } from '../../../aws/route53/service.ts'
import { MusterError } from '../../../core/errors.ts'
import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import type { Aws } from '../aws-module.ts'
import { awsModule } from '../aws-module.ts'
import { refuseUnlessOurs } from '../lifecycle.ts'
import { route53Of, zonesNamed } from './zones.ts'

export const route53NameInfo = awsModule({
  name: 'route53_name_info',
  summary: "Find a DNS name's public hosted zone, and fail unless the name is free or the stack's. Ansible lacks it.",
  service: route53Service,
  manages: [],
  notes: ['It gives `hosted_zone_id`. In the sandbox, a name with no zone only warns.'],
  params: { name: text().required() },
  prepare({ name }) {
    if (!/^(\*\.)?([a-z\d_-]{1,63}\.)+[a-z\d-]{1,63}\.?$/i.test(name)) {
      throw new ParameterError(
        'name',
        `${JSON.stringify(name)} is not a DNS name`,
        'Write one such as shop.example.com.',
      )
    }
  },

  async run(aws, args) {
    const name = canonicalName(args.name)
    const zoneId = await zoneIdFor(aws, name)
    if (!zoneId) {
      const message = `no public hosted zone of this account holds ${args.name}`
      if (!aws.task.cloud.sandboxed)
        throw new MusterError(message, { hint: 'Create the zone in Route 53, or correct the name.' })
      aws.task.warn(message, "The sandbox has none of your account's zones, so the rehearsal goes on without the name.")
      return { changed: false, hosted_zone_id: null }
    }
    for (const type of isPlaceholder(zoneId) ? [] : (['A', 'AAAA', 'CNAME'] as const)) {
      const route53 = route53Of(aws)
      const [set] = await setsAt(route53, zoneId, name, type)
      const record = set && (await findRecord(route53, keyOf(zoneId, set)))
      if (record) refuseUnlessOurs(aws, dnsRecords, record, 'take its name')
    }
    return { changed: false, hosted_zone_id: zoneId }
  },
})

/** The nearest zone above the name. */
async function zoneIdFor(aws: Aws, name: string): Promise<string | undefined> {
  for (let suffix = name; suffix !== ''; suffix = suffix.replace(/^[^.]*\./, '')) {
    const [zone, twin] = await zonesNamed(aws, suffix, false)
    if (twin)
      throw new MusterError(`the account has two public hosted zones named ${suffix}`, {
        hint: 'Remove the one that is not in use.',
      })
    if (zone) return hostedZones.idOf(zone)
  }
  return undefined
}
