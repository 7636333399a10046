// Every call that muster makes to STS. This file and its SDK client load on first use.
import * as sdk from '@aws-sdk/client-sts'
import { read, statement } from '../runtime/actions.ts'

export { fromIni } from '@aws-sdk/credential-provider-ini'

export const Client = sdk.STSClient

export const actions = statement(undefined, { GetCallerIdentity: read(sdk.GetCallerIdentityCommand) })
