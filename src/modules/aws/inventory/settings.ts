import { MusterError } from '../../../core/errors.ts'
import { type Dict, type Raw, type RawDict, Template } from '../../../core/value.ts'
import { resolve } from '../../../jinja/index.ts'
import type { Scope } from '../../../jinja/scope.ts'
import { keyPosition, positionOf } from '../../../yaml/positions.ts'
import { anything, boolean, dictionary, listOf, record, refused, text } from '../../sdk/params.ts'
import { ParameterError, readArgument, readArguments } from '../../sdk/read-arguments.ts'
import { accessParams } from '../aws-module.ts'
import { filters } from '../shared-params.ts'

const neverCached = () => anything().describe('muster keeps no cache, so the hosts are always current.')
const noRoute53 = () =>
  refused('muster does not read Route 53. Keep the name in a tag, and list that under hostnames.', false)

const hostname = () =>
  anything().map((value, name) => {
    const fields = record({ name: text().required(), prefix: text(), separator: text().default('_') })
    return readArgument(fields.required(), value instanceof Map ? value : new Map([['name', value]]), name)
  })

const keyedGroup = () =>
  record({
    key: text().required(),
    prefix: text().default(''),
    separator: text().default('_'),
    parent_group: text(),
    default_value: text(),
    trailing_separator: boolean().default(true),
  })

const inventoryParams = {
  plugin: text(),
  ...accessParams,
  profile: text().aliases('aws_profile', 'boto_profile'),
  regions: listOf(text()).default([]).describe('All that the account can use, by default.'),
  filters: filters().default([]),
  include_filters: listOf(filters()).default([]),
  exclude_filters: listOf(filters()).default([]),
  strict_permissions: boolean().default(true),
  hostnames: listOf(hostname()).default([]),
  allow_duplicated_hosts: boolean().default(false),
  hostvars_prefix: text().default(''),
  hostvars_suffix: text().default(''),
  compose: dictionary(),
  groups: dictionary(),
  keyed_groups: listOf(keyedGroup()).default([]),
  leading_separator: boolean().default(true),
  strict: boolean().default(false),
  use_extra_vars: boolean().default(false),
  use_contrib_script_compatible_ec2_tag_keys: boolean().default(false),
  use_contrib_script_compatible_sanitization: boolean().default(false),
  cache: neverCached(),
  cache_plugin: neverCached(),
  cache_connection: neverCached(),
  cache_prefix: neverCached(),
  cache_timeout: neverCached(),
  assume_role_arn: refused('Give the role to a profile in ~/.aws/config, and name that profile.').aliases(
    'iam_role_arn',
  ),
  use_ssm_inventory: refused('muster does not read Systems Manager.', false),
  include_extra_api_calls: refused('muster reads only what DescribeInstances gives.', false),
  route53_enabled: noRoute53(),
  route53_hostnames: noRoute53(),
  route53_excluded_zones: noRoute53(),
}

export type Settings = ReturnType<typeof readSettings>

/** These are worked out for each host, so here they stay as they were written. */
const PER_HOST = new Set(['compose', 'groups', 'keyed_groups', 'hostnames'])

function asWritten(raw: Raw): Raw {
  if (raw instanceof Template) return raw.text
  if (Array.isArray(raw)) return raw.map(asWritten)
  return raw instanceof Map ? new Map([...raw].map(([key, value]) => [key, asWritten(value)])) : raw
}

export function readSettings(config: RawDict, scope: Scope) {
  const given = new Map([...config].map(([key, value]) => [key, PER_HOST.has(String(key)) ? asWritten(value) : value]))
  try {
    return readArguments(inventoryParams, resolve(given, scope) as Dict)
  } catch (error) {
    const key = error instanceof ParameterError ? error.parameter.split('.')[0] : undefined
    if (error instanceof MusterError) error.at ??= keyPosition(config, key ?? null) ?? positionOf(config)
    throw error
  }
}
