import { refusedWith } from '../../../aws/runtime/errors.ts'
import { secretsService } from '../../../aws/secrets/service.ts'
import { MusterError } from '../../../core/errors.ts'
import { decode } from '../../../jinja/runtime/bytes.ts'
import { toText } from '../../../python/text.ts'
import { parseData } from '../../sdk/dict-text.ts'
import { boolean, text } from '../../sdk/params.ts'
import { Absence, asSecret, reaction, STAND_IN, storeLookup } from './store-lookup.ts'

const options = {
  version_id: text(),
  version_stage: text(),
  bypath: boolean().default(false),
  nested: boolean().default(false),
  join: boolean().default(false),
  on_deleted: reaction(),
}

export const secretsmanagerSecret = storeLookup(secretsService, options, (terms, given, store) => {
  const version = { VersionId: given.version_id, VersionStage: given.version_stage }

  const named = (SecretId: string) =>
    store.fetch([SecretId, version], async (secrets) => {
      const reply = await secrets.call('GetSecretValue', { SecretId, ...version }).catch((error) => {
        if (refusedWith(error, 'InvalidRequestException') && /delet/i.test(error.reason)) {
          throw new Absence('deleted', `the secret ${SecretId} is marked for deletion`)
        }
        if (!refusedWith(error, ...secretsService.goneCodes)) throw error
        const hint = 'Check the name and the version, or give the lookup a region.'
        throw new Absence('missing', `there is no secret ${SecretId} in ${secrets.region}`, hint)
      })
      return asSecret(reply.SecretString ?? decode(Buffer.from(reply.SecretBinary ?? [])))
    })

  function inside(term: string): string {
    const [name = '', ...keys] = term.split('.')
    if (keys.length === 0) throw new MusterError(`with nested, write ${term}.KEY`)
    let value = parseData(named(name))
    if (!(value instanceof Map)) throw new MusterError(`the secret ${name} is not a JSON object, which nested needs`)
    for (const key of keys) value = value instanceof Map ? value.get(key) : undefined
    if (value === undefined) throw new Absence('missing', `the secret ${name} has no key ${keys.join('.')}`)
    return toText(value)
  }

  const namesUnder = (path: string) =>
    store.fetch([path], (secrets) =>
      secrets.list('ListSecrets', { Filters: [{ Key: 'name', Values: [path] }] }, (page) =>
        page.SecretList?.flatMap(({ Name }) => Name ?? []),
      ),
    )

  if (given.bypath) {
    const names = terms.flatMap((path) => store.unlessAbsent(() => namesUnder(path)) ?? [])
    return [new Map(names.flatMap((name) => store.unlessAbsent(() => [[name, named(name)] as const]) ?? []))]
  }
  const found = terms.flatMap((term) => store.unlessAbsent(() => (given.nested ? inside : named)(term), STAND_IN) ?? [])
  return given.join ? [found.join('')] : found
})
