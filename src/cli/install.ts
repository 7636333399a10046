import { basename, join, resolve } from 'node:path'
import { expandHome } from '../core/disk.ts'
import { EXIT, MusterError } from '../core/errors.ts'
import { warningEvent } from '../core/events.ts'
import { stageCollections } from '../install/collections.ts'
import { type Galaxy, openGalaxy } from '../install/galaxy.ts'
import { readCollection, readRequirements, readRole } from '../install/requirements.ts'
import { stageRoles } from '../install/roles.ts'
import { Shelf } from '../install/shelf.ts'
import { createWeb } from '../install/web.ts'
import { createVault } from '../vault/vault.ts'
import { createFiles } from '../yaml/files.ts'
import { withInvocation } from './invocation.ts'

interface Flags {
  readonly 'role-file'?: string | undefined
  readonly collection?: string[] | undefined
  readonly 'roles-path'?: string | undefined
  readonly 'collections-path'?: string | undefined
  readonly server?: string | undefined
  readonly force?: boolean | undefined
  readonly 'force-with-deps'?: boolean | undefined
  readonly 'no-deps'?: boolean | undefined
  readonly 'ignore-certs'?: boolean | undefined
}

export const install = (names: readonly string[], flags: Flags) =>
  withInvocation({}, async ({ config, emit, signal }) => {
    const read = createFiles(createVault([]), () => {}).data
    const file = flags['role-file']
    if (file === undefined && names.length === 0 && !flags.collection) {
      throw new MusterError('what is to be installed?', { hint: 'For example: muster install -r requirements.yml' })
    }
    const listed = file === undefined ? undefined : readRequirements(file, read)
    const roles = [...(listed?.roles ?? []), ...names.map((name) => readRole(name, undefined))]
    const collections = [
      ...(listed?.collections ?? []),
      ...(flags.collection ?? []).map((name) => readCollection(name, undefined)),
    ]
    if (roles.length + collections.length === 0) emit(warningEvent(`${file} asks for nothing`))

    const web = createWeb(signal, !flags['ignore-certs'])
    const opened = new Map<string, Galaxy>()
    function servers(named = flags.server): Galaxy[] {
      const known = config.galaxyServers.filter(({ name, url }) =>
        [undefined, name, url].some((each) => each === named),
      )
      return (known.length > 0 ? known : [{ name: named ?? '', url: named ?? '' }]).map((server) => {
        const galaxy = opened.get(server.url) ?? openGalaxy(server, web)
        opened.set(server.url, galaxy)
        return galaxy
      })
    }
    const refetches = flags['force-with-deps'] ? 'all' : flags.force ? 'asked' : 'none'
    const job = { web, servers, refetches, withDependencies: !flags['no-deps'], signal, emit, read } as const
    const folder = (given: string | undefined, [first = '']: readonly string[]) => resolve(expandHome(given ?? first))
    const root = folder(flags['collections-path'], config.collectionsPath)
    const forRoles = new Shelf(folder(flags['roles-path'], config.rolesPath))
    const forCollections = new Shelf(
      basename(root) === 'ansible_collections' ? root : join(root, 'ansible_collections'),
    )
    try {
      const lines = [
        ...(await stageRoles(roles, { ...job, shelf: forRoles })),
        ...(await stageCollections(collections, { ...job, shelf: forCollections })),
      ]
      signal.throwIfAborted()
      for (const shelf of [forRoles, forCollections]) shelf.moveIn()
      for (const message of lines) emit({ type: 'notice', message })
    } catch (error) {
      if (error instanceof MusterError) error.hint = `${error.hint ?? ''} Nothing was installed.`.trim()
      throw error
    } finally {
      for (const shelf of [forRoles, forCollections]) shelf.tidy()
    }
    return EXIT.done
  })
