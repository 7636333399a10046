// What AWS asks for an hour of an instance. Wherever that is in any doubt, there is no price.
import type { _InstanceType, Instance } from '@aws-sdk/client-ec2'
import type { Price } from '../../core/stack-events.ts'
import { findImage } from '../ec2/image-names.ts'
import type { Ec2 } from '../ec2/service.ts'
import { isPlaceholder } from '../placeholders.ts'
import { pricingService } from './service.ts'

/** All that a price depends on. */
export interface Offer {
  readonly region: string
  readonly type: string
  /** As EC2 names it. */
  readonly platform: string
  readonly tenancy: string
  /** Only for spot. */
  readonly zone: string | undefined
}

/** The Price List's names for what EC2 calls these. */
const SYSTEMS = new Map([
  ['Linux/UNIX', 'Linux'],
  ['Red Hat Enterprise Linux', 'RHEL'],
  ['SUSE Linux', 'SUSE'],
  ['Windows', 'Windows'],
])
const TENANCIES = new Map([
  ['default', 'Shared'],
  ['dedicated', 'Dedicated'],
])

export async function offerOf(ec2: Ec2, instance: Instance): Promise<Offer | undefined> {
  const { InstanceId, ImageId, InstanceType: type, InstanceLifecycle: market, Placement } = instance
  // One that is only planned has the platform of its image.
  const licensed = isPlaceholder(InstanceId) ? ImageId && (await findImage(ec2, ImageId)) : instance
  if (!type || !licensed || (market && market !== 'spot')) return undefined
  const platform = licensed.PlatformDetails ?? (licensed.Platform ? 'Windows' : 'Linux/UNIX')
  const zone = market && Placement?.AvailabilityZone
  const tenancy = Placement?.Tenancy ?? 'default'
  return SYSTEMS.has(platform) && TENANCIES.has(tenancy)
    ? { region: ec2.region, type, platform, tenancy, zone }
    : undefined
}

export const askPrice = (ec2: Ec2, offer: Offer): Promise<Price | undefined> =>
  offer.zone ? spotPrice(ec2, offer) : listPrice(ec2, offer)

async function spotPrice(ec2: Ec2, { region, type, platform, zone }: Offer): Promise<Price | undefined> {
  const { SpotPriceHistory = [] } = await ec2.call('DescribeSpotPriceHistory', {
    InstanceTypes: [type as _InstanceType],
    ProductDescriptions: [platform],
    AvailabilityZone: zone,
    StartTime: new Date(),
  })
  const [latest] = SpotPriceHistory.filter((each) => each.InstanceType === type && each.AvailabilityZone === zone).sort(
    (a, b) => Number(b.Timestamp) - Number(a.Timestamp),
  )
  const amount = Number(latest?.SpotPrice)
  return amount > 0 ? { amount, currency: region.startsWith('cn-') ? 'CNY' : 'USD' } : undefined
}

interface Product {
  readonly terms?: {
    readonly OnDemand?: Record<string, { priceDimensions: Record<string, { unit: string; pricePerUnit: object }> }>
  }
}

async function listPrice(ec2: Ec2, { region, type, platform, tenancy }: Offer): Promise<Price | undefined> {
  // GovCloud's credentials are good for no Price List.
  if (region.startsWith('us-gov-')) return undefined
  const wanted = {
    ...{ regionCode: region, instanceType: type, operatingSystem: SYSTEMS.get(platform) },
    ...{ tenancy: TENANCIES.get(tenancy), preInstalledSw: 'NA', capacitystatus: 'Used' },
    // Windows is also listed without its licence, which EC2 calls another platform.
    ...(platform === 'Windows' && { licenseModel: 'No License required' }),
  }
  const Filters = Object.entries(wanted).map(([Field, Value]) => ({ Type: 'TERM_MATCH' as const, Field, Value }))
  const products = await ec2
    .api(pricingService)
    .list('GetProducts', { ServiceCode: 'AmazonEC2', Filters }, (page) => page.PriceList)
  const prices = products
    .flatMap((product) => Object.values((JSON.parse(String(product)) as Product).terms?.OnDemand ?? {}))
    .flatMap(({ priceDimensions }) => Object.values(priceDimensions).filter(({ unit }) => unit === 'Hrs'))
    .flatMap(({ pricePerUnit }) =>
      Object.entries(pricePerUnit).map(([currency, text]) => ({ amount: Number(text), currency })),
    )
    .filter(({ amount, currency }) => amount > 0 && /^[A-Z]{3}$/.test(currency))
  return new Set(prices.map(({ amount }) => amount)).size === 1 ? prices[0] : undefined
}
