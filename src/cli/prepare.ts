import { dirname, resolve } from 'node:path'
import type { Cloud } from '../aws/cloud.ts'
import { checkPlaybooks } from '../check/check.ts'
import { findLacks } from '../check/lacks/find.ts'
import { withLacksListed } from '../check/lacks/list.ts'
import type { Config } from '../config/config.ts'
import { AlreadyReported, type Problem } from '../core/errors.ts'
import { splitAtCommas } from '../core/lists.ts'
import type { Variables } from '../core/value.ts'
import { type TagChoice, tagsAllow } from '../engine/plays/tags.ts'
import { type Inventory, type InventoryPlugin, loadInventory } from '../inventory/inventory.ts'
import type { Registry } from '../modules/registry.ts'
import type { LoaderOptions } from '../playbook/context.ts'
import { createLoader, type Loader } from '../playbook/loader.ts'
import type { Playbook } from '../playbook/model.ts'
import { ansiblePlugins, withPlugins } from '../plugins/index.ts'
import type { PlaybookSource } from '../stack/file/sources.ts'
import { createVault, type Vault } from '../vault/vault.ts'
import { createFiles, type Files } from '../yaml/files.ts'
import { readExtraVars } from './extra-vars.ts'
import type { HostSource } from './hosts/stack-inventory.ts'
import type { Invocation } from './invocation.ts'
import type { RunFlags } from './options.ts'
import { vaultPasswords } from './passwords.ts'
import { builtInRegistry } from './registry.ts'

/** Everything that was read and checked before the first task. */
export interface Prepared {
  readonly flags: RunFlags
  readonly tagChoice: TagChoice
  readonly playbooks: readonly Playbook[]
  readonly inventory: Inventory
  readonly inventorySources: readonly string[]
  /** That of the hosts which come from elsewhere. */
  readonly sourceName: string | undefined
  /** The inventory as its sources have it now, without what plays have added. */
  readInventory(): Promise<Inventory>
  readonly extraVars: Variables
  readonly files: Files
  readonly registry: Registry
  readonly loader: Loader
}

interface Occasion {
  readonly mode: 'run' | 'up' | 'plan' | 'check'
  readonly cloud?: Cloud | undefined
  /** Hosts that take the place of ansible.cfg's inventory. */
  readonly source?: HostSource | undefined
}

/** With one of these, a task that the files call for may never run. */
const SPARING_FLAGS = new Set(['list-hosts', 'list-tasks', 'list-tags', 'retry-failed'])

/** Reports every problem that can be seen in the files. If any is an error, it throws before anything is created. */
export async function prepare(
  sources: readonly PlaybookSource[],
  flags: RunFlags,
  invocation: Invocation,
  { mode, cloud, source }: Occasion,
): Promise<Prepared> {
  const { emit, config } = invocation
  let errors = 0
  const report = (problem: Problem) => {
    if (problem.severity === 'error') errors += 1
    emit({ type: 'problem', problem })
  }
  const vault = createVault(await vaultPasswords(flags, invocation))
  const files = createFiles(vault, report)
  const extraVars = readExtraVars(flags['extra-vars'] ?? [], files)
  const playbookFolder = resolve(dirname(sources[0]?.file ?? '.'))
  const withAnsible = flags['with-ansible'] ?? false
  const { registry, addPlugins } = withPlugins(builtInRegistry(), {
    moduleFolders: [...(flags['module-path'] ?? []), ...config.library],
    pluginFolders: config.pluginFolders,
    ansible: withAnsible
      ? await ansiblePlugins({ folder: playbookFolder, confined: invocation.dialer.confined })
      : undefined,
    warn: report,
  })
  const loaderOptions: LoaderOptions = {
    files,
    report,
    extraVars,
    addPlugins,
    library: registry.library,
    rolesPath: config.rolesPath,
    collectionsPath: config.collectionsPath,
    warnOfOldForms: config.deprecationWarnings,
    modules(written) {
      const module = registry.findModule(written)
      return module && { name: module.name, freeForm: module.freeForm !== undefined }
    },
  }
  const loader = createLoader(loaderOptions)
  const playbooks = sources.map(({ file, text, data }) => loader.playbook(file, text, data))
  const inventorySources = (flags.inventory ?? (source ? [] : config.inventory)).map((each) =>
    each.includes(',') ? each : resolve(each),
  )
  const awsEc2: InventoryPlugin = async (...given) => {
    if (!cloud) return
    const { awsEc2Inventory } = await import('../modules/aws/inventory/index.ts')
    await awsEc2Inventory(cloud, { extraVars, warn: report, readOnly: mode === 'plan' })(...given)
  }
  const load = () =>
    loadInventory({
      sources: inventorySources,
      files,
      report,
      playbookFolder,
      hashBehaviour: config.hashBehaviour,
      offline: mode === 'check',
      plugins: new Map([['aws_ec2', awsEc2]]),
    })
  const inventory = await load()
  source?.addTo(inventory)
  async function readInventory() {
    const again = await load()
    if (errors > 0) throw new AlreadyReported()
    return again
  }
  const tagChoice = tagChoiceOf(flags, config)
  const selects = (tags: readonly string[]) => flags['start-at-task'] === undefined && tagsAllow(tagChoice, tags)
  const lacks =
    mode === 'run'
      ? undefined
      : findLacks(playbooks, { registry, loader: quietLoader(loaderOptions, vault), extraVars, withAnsible })
  const problems = checkPlaybooks(playbooks, {
    registry,
    loader,
    mode,
    withAnsible,
    inventory,
    selects,
    limit: flags.limit,
    extraVars,
    settings: {
      connection: flags.connection ?? config.transport,
      remote_user: flags.user ?? config.remoteUser,
      become: flags.become || config.become,
      become_method: flags['become-method'] ?? config.becomeMethod,
      become_user: flags['become-user'] ?? config.becomeUser,
    },
    strategy: config.strategy,
    gathering: config.gathering,
    checkMode: flags.check,
    mayRunNothing: Object.entries(flags).some(([flag, given]) => given && SPARING_FLAGS.has(flag)),
  })
  for (const problem of lacks ? withLacksListed(problems, lacks) : problems) report(problem)
  if (errors > 0) throw new AlreadyReported()
  return {
    flags,
    tagChoice,
    playbooks,
    inventory,
    inventorySources,
    sourceName: source?.name,
    readInventory,
    extraVars,
    files,
    registry,
    loader,
  }
}

/** What it reads may never run, so it must not warn, nor make the playbook count as an old one. */
function quietLoader(options: LoaderOptions, vault: Vault): Loader {
  const report = () => {}
  return createLoader({ ...options, report, files: createFiles(vault, report) })
}

function tagChoiceOf(flags: RunFlags, config: Config): TagChoice {
  const names = (lists: string[]) => lists.flatMap(splitAtCommas)
  const tags = names([...config.runTags, ...(flags.tags ?? [])])
  return {
    tags: tags.length > 0 ? tags : ['all'],
    skipTags: names([...config.skipTags, ...(flags['skip-tags'] ?? [])]),
  }
}
