import type { Module } from '../../sdk/module.ts'
import { acl } from './acl.ts'
import { capabilities } from './capabilities.ts'
import { iptables } from './iptables/iptables.ts'
import { pamLimits } from './pam/pam-limits.ts'
import { pamd } from './pam/pamd.ts'
import { seboolean } from './selinux/seboolean.ts'
import { sefcontext } from './selinux/sefcontext.ts'
import { selinux } from './selinux/selinux.ts'
import { selinuxPermissive } from './selinux/selinux-permissive.ts'
import { selogin } from './selinux/selogin.ts'
import { seport } from './selinux/seport.ts'
import { sudoers } from './sudoers.ts'

export const securityModules: readonly Module[] = [
  ...[iptables, sudoers, pamd, pamLimits, acl, capabilities],
  ...[selinux, seboolean, seport, sefcontext, selinuxPermissive, selogin],
]
