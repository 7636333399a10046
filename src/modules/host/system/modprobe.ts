import { lines, sh } from '../../../connection/script.ts'
import { splitWords } from '../../../words/shell-words.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChange, type Change, hostModule } from '../../sdk/host-module.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { combine, unchanged } from '../shared/decisions.ts'
import { rowsOf, wordsOf } from '../shared/program-output.ts'
import { needs, SYSTEM_PATH, survey } from '../shared/survey.ts'
import { kernelName, loadAtBoot, readModuleFiles, stopLoadingAtBoot } from './kernel/module-files.ts'

/** A module that is built into the kernel counts as loaded. */
async function isLoaded(host: Host, name: string): Promise<boolean> {
  const { loaded, builtIn, realNames } = await survey(host, {
    program: needs('modprobe', 'Install the package kmod in an earlier task.'),
    loaded: sh`lsmod`,
    builtIn: sh`cat "/lib/modules/$(uname -r)/modules.builtin"`,
    realNames: sh`modprobe --resolve-alias ${name}`,
  })
  const inKernel = [
    ...rowsOf(loaded.text).map((row) => wordsOf(row)[0] ?? ''),
    ...rowsOf(builtIn.text).map((path) => path.replace(/^.*\/|\.ko.*$/g, '')),
  ].map(kernelName)
  return [name, ...rowsOf(realNames.text)].some((each) => inKernel.includes(kernelName(each)))
}

const run = (...words: string[]) => lines([SYSTEM_PATH, sh`modprobe ${words}`])

function load(name: string, settings: readonly string[], changesFiles: boolean): Change {
  return async (host) => {
    await applyChange(host, run(name, ...settings))
    if (await isLoaded(host, name)) return undefined
    host.warn(
      `modprobe succeeded, but ${name} is not loaded`,
      'An install line in /etc/modprobe.d may stand in for it.',
    )
    return { changed: changesFiles }
  }
}

export const modprobe = hostModule({
  name: 'modprobe',
  collections: ['community.general'],
  summary: 'Load or unload a kernel module, now and at boot.',
  testedOnDecisionsOnly: true,
  notes: [
    'A module that is loaded already is not loaded again for other `params`.',
    "`persistent` writes one `options` line for each of `params`, and takes out the module's other lines of that form. Lines with several settings, and all other lines, stay.",
  ],
  params: {
    name: text()
      .required()
      .map((name, parameter) => {
        if (/^\w[\w.:+-]*$/.test(name.trim())) return name.trim()
        const hint = 'Give one name, and its settings in params. For several modules, use a loop.'
        throw new ParameterError(parameter, `${JSON.stringify(name)} cannot name a kernel module`, hint)
      }),
    params: text().default('').describe('Settings for the module, as in `numdummies=2`.'),
    state: oneOf('present', 'absent').default('present'),
    persistent: oneOf('disabled', 'present', 'absent')
      .default('disabled')
      .describe(
        'Whether it is loaded at boot, through /etc/modules-load.d and /etc/modprobe.d. `disabled` leaves those.',
      ),
  },

  async observe(host, { name, persistent }) {
    const [loaded, files] = await Promise.all([
      isLoaded(host, name),
      persistent === 'disabled' ? undefined : readModuleFiles(host, name),
    ])
    return { loaded, files }
  },

  decide({ name, params, state, persistent }, { loaded, files }) {
    const fields = { name, params, state }
    let atBoot = unchanged()
    if (files) atBoot = persistent === 'present' ? loadAtBoot(name, params, files) : stopLoadingAtBoot(name, files)
    if (loaded === (state === 'present')) return combine(atBoot, unchanged(fields))
    // First, so that a module that cannot be loaded is not written down for the next boot.
    const change = loaded ? run('-r', name) : load(name, splitWords(params), atBoot.changes.length > 0)
    const note = `${loaded ? 'unload' : 'load'} ${name}`
    return combine({ changes: [change], fields, differences: [{ note }] }, atBoot)
  },
})
