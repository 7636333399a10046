import type { Lookups } from '../../../jinja/lookups/lookup.ts'
import { secretsmanagerSecret } from './secretsmanager-secret.ts'
import { ssmParameter } from './ssm-parameter.ts'

export const awsLookups: Lookups = {
  ssm_parameter: ssmParameter,
  aws_ssm: ssmParameter,
  secretsmanager_secret: secretsmanagerSecret,
  aws_secret: secretsmanagerSecret,
}
