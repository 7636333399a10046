// Every call that muster makes to Secrets Manager. This file and its SDK client load on first use.
import * as sdk from '@aws-sdk/client-secrets-manager'
import { read, statement } from '../runtime/actions.ts'

export const Client = sdk.SecretsManagerClient

export const actions = statement('ReadSecrets', {
  GetSecretValue: read(sdk.GetSecretValueCommand),
  ListSecrets: read(sdk.ListSecretsCommand),
})
