// Every call that muster makes to Parameter Store. This file and its SDK client load on first use.
import * as sdk from '@aws-sdk/client-ssm'
import { read, statement } from '../runtime/actions.ts'

export const Client = sdk.SSMClient

export const actions = statement('ReadSecrets', {
  GetParameter: read(sdk.GetParameterCommand),
  GetParametersByPath: read(sdk.GetParametersByPathCommand),
})
