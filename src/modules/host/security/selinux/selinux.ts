import { sh } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import { type Decision, hostModule } from '../../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, text } from '../../../sdk/params.ts'
import { combine, quietly, unchanged } from '../../shared/decisions.ts'
import { linesWithEnds, withFinalNewline } from '../../shared/file-text.ts'
import { type FoundPath, observeFile, textOf } from '../../shared/observe-path.ts'
import { pairsOf, rowsOf } from '../../shared/program-output.ts'
import { has, survey } from '../../shared/survey.ts'
import { ensureContent } from '../../shared/write-file.ts'
import { runCommands } from '../commands.ts'
import { missing } from '../parameters.ts'
import { ASK_MODE, identifier, type Mode, modeOf } from './semanage.ts'

const params = {
  state: oneOf('enforcing', 'permissive', 'disabled').required(),
  policy: text()
    .map((given, name) => (given === '' ? undefined : identifier().read(given, name)))
    .describe('Such as `targeted`. It is needed unless the state is `disabled`.'),
  configfile: path().default('/etc/selinux/config').aliases('conf', 'file'),
  update_kernel_param: boolean()
    .default(false)
    .describe("Also add or remove `selinux=0` on the kernels' command lines, with `grubby`."),
}
type Wanted = Arguments<typeof params>

interface Found {
  readonly config: FoundPath
  readonly mode: Mode
  readonly hasPolicy: boolean
  /** What grubby says of the kernels, if it was asked. */
  readonly kernels: string
}

/** A decision, and what the result's message says of it. */
interface Step {
  readonly decision: Decision
  readonly messages: readonly string[]
}

const NO_STEP: Step = { decision: unchanged(), messages: [] }

/** Only a boot turns SELinux on or off. */
const needsReboot = (state: Mode, mode: Mode) => (state === 'disabled') !== (mode === 'disabled')

function withSetting(config: string, key: string, value: string): string {
  const isSetting = (line: string) => pairsOf(line).has(key)
  const [lines, setting] = [linesWithEnds(config), `${key}=${value}\n`]
  if (!lines.some(isSetting)) return withFinalNewline(config) + setting
  return lines.map((line) => (isSetting(line) && pairsOf(line).get(key) !== value ? setting : line)).join('')
}

function configStep({ state, policy }: Wanted, { config, hasPolicy }: Found): Step {
  const before = textOf(config)
  const old = pairsOf(before)
  const withPolicy = policy ? withSetting(before, 'SELINUXTYPE', policy) : before
  // A host that enforces a policy which it lacks does not boot.
  if (policy && !hasPolicy && (withPolicy !== before || state === 'enforcing')) {
    throw new MusterError(`the policy ${policy} does not exist in /etc/selinux`, {
      hint: 'Install it in an earlier task. Red Hat calls its usual one targeted, and Debian default.',
    })
  }
  const after = withSetting(withPolicy, 'SELINUX', state)
  const messages = [
    withPolicy !== before &&
      `SELinux policy configuration in '${config.path}' changed from '${old.get('SELINUXTYPE')}' to '${policy}'`,
    after !== withPolicy && `Config SELinux state changed from '${old.get('SELINUX')}' to '${state}'`,
  ]
  return { decision: quietly(ensureContent(config, after)), messages: messages.filter((each) => each !== false) }
}

function runtimeStep({ state }: Wanted, { mode }: Found): Step {
  const nearest = state === 'enforcing' ? 'enforcing' : 'permissive'
  if (mode === 'disabled' || mode === nearest) return NO_STEP
  return {
    decision: runCommands([sh`setenforce ${nearest === 'enforcing' ? 1 : 0}`]),
    messages: [`SELinux state changed from '${mode}' to '${nearest}'`],
  }
}

function kernelStep({ state }: Wanted, { kernels }: Found): Step {
  const off = state === 'disabled'
  const commandLines = rowsOf(kernels).filter((row) => row.startsWith('args='))
  if (commandLines.every((line) => /[="\s]selinux=0(["\s]|$)/.test(line) === off)) return NO_STEP
  return {
    decision: runCommands([sh`grubby --update-kernel=ALL ${off ? '--args=selinux=0' : '--remove-args=selinux'}`]),
    messages: [`Kernel SELinux state changed to '${off ? 'disabled' : 'enabled'}'`],
  }
}

export const selinux = hostModule({
  name: 'selinux',
  collections: ['ansible.posix'],
  summary: "Set SELinux's mode and policy, now and for the next boot.",
  notes: [
    'Turning SELinux on or off takes a reboot, which `reboot_required` tells of. Until then, `disabled` is permissive.',
    'It will not set `enforcing` for a policy that is not installed, since the host would not boot.',
  ],
  testedOnDecisionsOnly: true,
  params,

  async observe(host, { state, policy, configfile, update_kernel_param }): Promise<Found> {
    const [config, answers] = await Promise.all([
      observeFile(host, configfile),
      survey(host, {
        mode: ASK_MODE,
        policy: policy !== undefined && sh`[ -d /etc/selinux/${policy}/policy ]`,
        kernels: update_kernel_param && sh`${has('grubby')} && { grubby --info=ALL || exit; }`,
      }),
    ])
    const mode = modeOf(answers.mode)
    if (config.status && needsReboot(state, mode)) host.warn(`SELinux will be ${state} only after a reboot`)
    if (update_kernel_param && !answers.kernels.ok) host.warn('update_kernel_param: no effect without grubby')
    // In check mode, an earlier task may be the one that installs the policy.
    return { config, mode, hasPolicy: answers.policy.ok || host.check, kernels: answers.kernels.text }
  },

  decide(wanted, found) {
    const { state, policy } = wanted
    const { config, mode } = found
    if (!policy && state !== 'disabled') throw missing('policy', `with state: ${state}`)
    if (!config.content) {
      throw new MusterError(`there is no file ${config.path}`, {
        hint: 'Install an SELinux policy in an earlier task.',
      })
    }
    // Files come first: once SELinux enforces, it may forbid this login to write them.
    const steps = [configStep, kernelStep, runtimeStep].map((step) => step(wanted, found))
    const fields = {
      msg: steps.flatMap(({ messages }) => messages).join(', '),
      configfile: config.path,
      policy: policy ?? pairsOf(textOf(config)).get('SELINUXTYPE') ?? null,
      state,
      reboot_required: needsReboot(state, mode),
    }
    return combine(...steps.map(({ decision }) => decision), unchanged(fields))
  },
})
