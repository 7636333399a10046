// What the SELinux modules share: whether SELinux is on, and its policy store.
import { lines, type Script, sh, type Word } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import { boolean } from '../../../sdk/params.ts'
import { type Answer, has, needs, PLAIN_LANGUAGE } from '../../shared/survey.ts'
import { matching } from '../parameters.ts'

export type Mode = 'enforcing' | 'permissive' | 'disabled'

/** A host without the program can still run SELinux, and must not be taken for one that does not. */
export const ASK_MODE = sh`if ${has('getenforce')} || [ -e /sys/fs/selinux/enforce ]; then
${needs('getenforce', 'Install libselinux-utils or selinux-utils in an earlier task.')}; getenforce || exit; fi`

export function modeOf({ text }: Answer): Mode {
  const mode = text.trim().toLowerCase()
  return mode === 'enforcing' || mode === 'permissive' ? mode : 'disabled'
}

export const ignoreStateParam = boolean()
  .default(false)
  .describe('Change the stored policy even if SELinux is off, as it is while an image is built.')

export const reloadParam = boolean().default(true).describe('Load the changed policy into the kernel.')

/** The name of a type, a user, a boolean or a policy. */
export const identifier = () => matching(/^\w[\w.-]*$/, 'a name of letters, digits and underscores')

/** Throws unless SELinux is on, or the task does not mind. */
export function requireEnabled(mode: Mode, { ignore_selinux_state }: { readonly ignore_selinux_state: boolean }): void {
  if (mode !== 'disabled' || ignore_selinux_state) return
  throw new MusterError('SELinux is disabled on this host.', {
    hint: "Add when: ansible_facts.selinux.status == 'enabled', or ignore_selinux_state: true.",
  })
}

/** A question that lists records of the store, and fails the task if they cannot be read. */
export const listRecords = (kind: string, ...options: Word[]): Script =>
  lines([
    needs('semanage', 'Install policycoreutils-python-utils in an earlier task.'),
    PLAIN_LANGUAGE,
    sh`semanage ${kind} --list --noheading ${options} || exit`,
  ])

/** Puts a question only where `requireEnabled` will pass. */
export const whereEnabled = (question: Script, wanted: { readonly ignore_selinux_state: boolean }): Script =>
  wanted.ignore_selinux_state ? question : sh`if selinuxenabled 2>/dev/null; then ${question}; fi`

export const noReload = (reload: boolean, mode: Mode): Word => (!reload || mode === 'disabled') && '--noreload'
