// Every call that muster makes to Route 53. This file and its SDK client load on first use.
import * as sdk from '@aws-sdk/client-route-53'
import { once, read, repeatable, statement } from '../runtime/actions.ts'

export const Client = sdk.Route53Client

export const actions = {
  ...statement('ReadDns', {
    GetChange: read(sdk.GetChangeCommand),
    GetHostedZone: read(sdk.GetHostedZoneCommand),
    GetHostedZoneCount: read(sdk.GetHostedZoneCountCommand),
    ListHostedZones: read(sdk.ListHostedZonesCommand),
    ListHostedZonesByName: read(sdk.ListHostedZonesByNameCommand),
    ListResourceRecordSets: read(sdk.ListResourceRecordSetsCommand),
    ListTagsForResources: read(sdk.ListTagsForResourcesCommand),
  }),
  ...statement('DnsRecords', {
    ChangeResourceRecordSets: once(sdk.ChangeResourceRecordSetsCommand, {
      isRepeatable: ({ ChangeBatch }) => !ChangeBatch?.Changes?.some(({ Action }) => Action === 'CREATE'),
    }),
  }),
  ...statement('DnsZones', {
    AssociateVPCWithHostedZone: repeatable(sdk.AssociateVPCWithHostedZoneCommand),
    ChangeTagsForResource: repeatable(sdk.ChangeTagsForResourceCommand),
    CreateHostedZone: once(sdk.CreateHostedZoneCommand),
    DeleteHostedZone: repeatable(sdk.DeleteHostedZoneCommand),
    DisassociateVPCFromHostedZone: repeatable(sdk.DisassociateVPCFromHostedZoneCommand),
    UpdateHostedZoneComment: repeatable(sdk.UpdateHostedZoneCommentCommand),
  }),
}
