// Parameter Store and Secrets Manager, as far as it takes to put a value in and look it up. Neither keeps versions.

import type * as SecretsManager from '@aws-sdk/client-secrets-manager'
import type * as Ssm from '@aws-sdk/client-ssm'
import { shortHash } from '../../core/short-hash.ts'
import { ApiError } from '../api/api-error.ts'
import type { HandlersOf } from '../api/handlers.ts'
import { jsonService } from '../api/json-service.ts'
import type { Region } from '../ec2/region.ts'

type SsmAction = 'PutParameter' | 'GetParameter' | 'GetParametersByPath'
type SecretsAction = 'CreateSecret' | 'DeleteSecret' | 'GetSecretValue' | 'ListSecrets'
export type Action = SsmAction | SecretsAction

function page<T>(all: readonly T[], token = '0') {
  const end = Number(token) + 10
  return { items: all.slice(Number(token), end), NextToken: end < all.length ? `${end}` : undefined }
}

const shown = (parameter: Ssm.Parameter, decrypts: boolean | undefined) =>
  parameter.Type === 'SecureString' && !decrypts
    ? { ...parameter, Value: shortHash(parameter.Value ?? '', 32) }
    : parameter

export const ssm = jsonService('ssm', {
  PutParameter({ parameters }, { Name = '', Value, Type, Overwrite }) {
    if (parameters.has(Name) && !Overwrite) throw new ApiError('ParameterAlreadyExists', 'The parameter already exists')
    parameters.set(Name, { Name, Value, Type })
  },

  GetParameter({ parameters }, { Name = '', WithDecryption }) {
    const parameter = parameters.get(Name)
    if (!parameter) throw new ApiError('ParameterNotFound', '')
    return { Parameter: shown(parameter, WithDecryption) }
  },

  GetParametersByPath({ parameters }, { Path = '', Recursive, WithDecryption, NextToken: token }) {
    const prefix = Path.replace(/\/?$/, '/')
    const isUnder = (name: string) => name.startsWith(prefix) && (Recursive || !name.includes('/', prefix.length))
    const { items, NextToken } = page(
      [...parameters.values()].filter(({ Name = '' }) => isUnder(Name)),
      token,
    )
    return { Parameters: items.map((each) => shown(each, WithDecryption)), NextToken }
  },
} satisfies Required<HandlersOf<typeof Ssm, SsmAction, Region>>)

function secretNamed({ secrets }: Region, name = '') {
  const secret = secrets.get(name)
  if (!secret) throw new ApiError('ResourceNotFoundException', 'There is no such secret')
  return secret
}

export const secretsManager = jsonService('secretsmanager', {
  CreateSecret({ secrets }, { Name = '', SecretString }) {
    if (secrets.has(Name)) throw new ApiError('ResourceExistsException', `The secret ${Name} already exists`)
    secrets.set(Name, { Name, SecretString, isDeleted: false })
    return { Name }
  },

  DeleteSecret(region, { SecretId }) {
    secretNamed(region, SecretId).isDeleted = true
  },

  GetSecretValue(region, { SecretId, VersionId, VersionStage = 'AWSCURRENT' }) {
    const { isDeleted, ...secret } = secretNamed(region, VersionId || VersionStage !== 'AWSCURRENT' ? '' : SecretId)
    if (isDeleted) throw new ApiError('InvalidRequestException', 'The secret was marked for deletion')
    return secret
  },

  ListSecrets({ secrets }, { Filters = [], NextToken: token }) {
    const isMeant = (name: string) =>
      Filters.every(({ Values = [] }) => Values.some((prefix) => name.startsWith(prefix)))
    const { items, NextToken } = page(
      [...secrets.values()].filter((each) => !each.isDeleted && isMeant(each.Name)),
      token,
    )
    return { SecretList: items.map(({ Name }) => ({ Name })), NextToken }
  },
} satisfies Required<HandlersOf<typeof SecretsManager, SecretsAction, Region>>)
