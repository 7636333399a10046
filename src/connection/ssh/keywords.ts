import type { Options } from './arguments.ts'

const words = (text: string) => text.trim().split(/\s+/)

const HONOURED = words(`addressfamily batchmode challengeresponseauthentication ciphers connecttimeout forwardagent
  globalknownhostsfile hashknownhosts host hostkeyalgorithms hostkeyalias hostname identitiesonly identityagent identityfile
  kbdinteractiveauthentication kexalgorithms macs passwordauthentication port preferredauthentications proxycommand
  proxyjump pubkeyauthentication sendenv serveralivecountmax serveraliveinterval setenv stricthostkeychecking user
  userknownhostsfile`)

/** Tuning, logging and interactive comforts; and what `ssh -G` has already applied. None changes what a task does. */
const WITHOUT_EFFECT = words(`addkeystoagent canonicaldomains canonicalizefallbacklocal canonicalizehostname
  canonicalizemaxdots canonicalizepermittedcnames casignaturealgorithms checkhostip compression compressionlevel
  controlmaster controlpath controlpersist enableescapecommandline escapechar fingerprinthash forwardx11 forwardx11timeout
  forwardx11trusted gssapiauthentication gssapikexalgorithms hostbasedacceptedalgorithms ignoreunknown ipqos loglevel
  numberofpasswordprompts obscurekeystroketiming protocol pubkeyacceptedalgorithms pubkeyacceptedkeytypes requesttty
  requiredrsasize syslogfacility tag tcpkeepalive updatehostkeys usekeychain useroaming visualhostkey xauthlocation`)

const KNOWN = new Set([...HONOURED, ...WITHOUT_EFFECT])

/** The first option that only the `ssh` program can honour. Turning off what ssh2 lacks anyway does not count. */
export function optionBeyondSsh2(options: Options): string | undefined {
  const preferred = options.get('preferredauthentications')?.[0] ?? ''
  if (/^(gssapi|hostbased)/.test(preferred) && !preferred.includes('publickey')) return 'preferredauthentications'
  return [...options].find(([keyword, [value = '']]) => !KNOWN.has(keyword) && !/^(no|none|false)$/i.test(value))?.[0]
}
