import type { Parameter } from '@aws-sdk/client-ssm'
import { ignoring } from '../../../aws/runtime/errors.ts'
import { ssmService } from '../../../aws/ssm/service.ts'
import { MusterError } from '../../../core/errors.ts'
import { boolean } from '../../sdk/params.ts'
import { Absence, asSecret, STAND_IN, storeLookup } from './store-lookup.ts'

const options = {
  decrypt: boolean().default(true),
  bypath: boolean().default(false),
  recursive: boolean().default(false),
  shortnames: boolean().default(false),
  droppath: boolean().default(false),
}

/** A plain String is no secret: it is as often a host's name or an image's id. */
const contentOf = ({ Type, Value = '' }: Parameter = {}) => (Type === 'SecureString' ? asSecret(Value) : Value)

const missing = (what: string, region: string) =>
  new Absence('missing', `there is no parameter ${what} in ${region}`, 'Check the name, or give the lookup a region.')

export const ssmParameter = storeLookup(ssmService, options, (terms, given, store) => {
  const { decrypt: WithDecryption, recursive: Recursive, bypath, shortnames, droppath } = given
  if (shortnames && droppath) throw new MusterError('give shortnames or droppath, not both')

  const named = (Name: string) =>
    store.fetch([Name, WithDecryption], async (ssm) => {
      const reply = await ssm.call('GetParameter', { Name, WithDecryption }).catch(ignoring(...ssmService.goneCodes))
      if (!reply) throw missing(Name, ssm.region)
      return contentOf(reply.Parameter)
    })

  function under(Path: string) {
    const found = store.fetch([Path, WithDecryption, Recursive], async (ssm) => {
      const all = await ssm.list('GetParametersByPath', { Path, Recursive, WithDecryption }, (page) => page.Parameters)
      if (all.length === 0) throw missing(`under ${Path}`, ssm.region)
      return all.map((each) => [each.Name ?? '', contentOf(each)] as const)
    })
    const keyOf = (name: string) => name.slice(shortnames ? name.lastIndexOf('/') + 1 : droppath ? Path.length : 0)
    return new Map(found.map(([name, value]) => [keyOf(name), value]))
  }

  return terms.map((term) =>
    bypath
      ? (store.unlessAbsent(() => under(term), new Map()) ?? new Map())
      : (store.unlessAbsent(() => named(term), STAND_IN) ?? null),
  )
})
