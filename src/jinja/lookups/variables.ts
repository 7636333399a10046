import { loadConfig } from '../../config/config.ts'
import { MusterError } from '../../core/errors.ts'
import { toValue } from '../../core/value.ts'
import { compileRegex } from '../../python/regex.ts'
import { environmentVariable } from '../filters/paths.ts'
import { asText, oneOf } from '../runtime/convert.ts'
import { takes } from '../runtime/routine.ts'
import { Undefined } from '../runtime/undefined.ts'
import { readVariable } from '../runtime/variables.ts'
import type { Lookups } from './lookup.ts'

/** Ansible's names for the settings that muster reads. */
const SETTINGS = new Map([
  ['ANY_ERRORS_FATAL', 'anyErrorsFatal'],
  ['CONFIG_FILE', 'file'],
  ['DEFAULT_BECOME', 'become'],
  ['DEFAULT_BECOME_METHOD', 'becomeMethod'],
  ['DEFAULT_BECOME_USER', 'becomeUser'],
  ['DEFAULT_FORKS', 'forks'],
  ['DEFAULT_GATHERING', 'gathering'],
  ['DEFAULT_HASH_BEHAVIOUR', 'hashBehaviour'],
  ['DEFAULT_HOST_LIST', 'inventory'],
  ['DEFAULT_LOG_PATH', 'logPath'],
  ['DEFAULT_PRIVATE_KEY_FILE', 'privateKeyFile'],
  ['DEFAULT_REMOTE_PORT', 'remotePort'],
  ['DEFAULT_REMOTE_USER', 'remoteUser'],
  ['DEFAULT_ROLES_PATH', 'rolesPath'],
  ['DEFAULT_STRATEGY', 'strategy'],
  ['DEFAULT_TIMEOUT', 'timeout'],
  ['DEFAULT_VAULT_PASSWORD_FILE', 'vaultPasswordFile'],
  ['HOST_KEY_CHECKING', 'hostKeyChecking'],
  ['TAGS_RUN', 'runTags'],
  ['TAGS_SKIP', 'skipTags'],
] as const)

export const VARIABLE_LOOKUPS: Lookups = {
  vars: takes('default?', (terms, fallback, { site }) =>
    terms.map((name) => {
      const value = readVariable(asText(name), site.scope)
      if (value !== undefined) return value
      return fallback === undefined ? new Undefined({ site, missing: name }) : fallback
    }),
  ),
  varnames: takes('', (terms, { site }) =>
    terms.flatMap((pattern) => [...site.scope.names()].filter((name) => compileRegex(asText(pattern)).search(name))),
  ),
  env: takes('default?', (terms, fallback = '') =>
    terms.map((term) => environmentVariable(asText(term).trim().split(/\s/)[0] ?? '') ?? fallback),
  ),
  config: takes('on_missing?', (terms, onMissing = 'error', { site }) => {
    const config = loadConfig(process.cwd(), process.env)
    return terms.flatMap((term) => {
      const setting = [...SETTINGS].find(([name]) => name === term)?.[1]
      if (setting) return [toValue(config[setting])]
      const [message, hint] = [`muster has no setting ${asText(term)}`, `It has: ${[...SETTINGS.keys()].join(', ')}.`]
      if (oneOf('on_missing', onMissing, ['error', 'warn', 'skip']) === 'error') {
        throw new MusterError(message, { hint })
      }
      if (onMissing === 'warn') site.warn(message, hint)
      return []
    })
  }),
}
