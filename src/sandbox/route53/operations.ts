// The SDK's own description of each call that the sandbox answers. Named one by one, so the rest is not bundled.
export {
  AssociateVPCWithHostedZone$,
  ChangeResourceRecordSets$,
  ChangeTagsForResource$,
  CreateHostedZone$,
  DeleteHostedZone$,
  DisassociateVPCFromHostedZone$,
  GetChange$,
  GetHostedZone$,
  GetHostedZoneCount$,
  ListHostedZones$,
  ListHostedZonesByName$,
  ListResourceRecordSets$,
  ListTagsForResource$,
  ListTagsForResources$,
  UpdateHostedZoneComment$,
} from '@aws-sdk/client-route-53'
