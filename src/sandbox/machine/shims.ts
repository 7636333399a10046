// Programs that stand in, inside a machine, for those that a cloud image has.

export const MACHINE_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'

/** In a full machine this is a set-uid copy of setpriv, which exists only on the machine's own disk. */
export const SWITCH_USER = '/usr/lib/muster-sandbox/setpriv'

export const BOOT_FINISHED = '/var/lib/cloud/instance/boot-finished'
export const USER_DATA_ERRORS = '/var/lib/cloud/instance/errors'
/** How a line of that file starts if the sandbox is at fault, and not the user data. */
export const BEYOND_THE_SANDBOX = 'user data: the sandbox'

const sudo = `#!/bin/sh
# The sandbox's sudo. It never asks for a password.
user=root group= keep= shell= login=
fail() { echo "sudo: $*" >&2; exit 1; }
while getopts :EHSkKnisvu:g:p: option; do
  case $option in
    u) user=\${OPTARG#\\#} ;;
    g) group=$OPTARG ;;
    E) keep=1 ;;
    s) shell=1 ;;
    i) shell=1 login=-l ;;
    :) fail "-$OPTARG needs a value" ;;
    \\?) fail "the sandbox's sudo has no option -$OPTARG" ;;
  esac
done
shift $((OPTIND - 1))
entry=$(getent passwd "$user") || fail "unknown user $user"
IFS=: read -r user _ uid gid _ home program <<END
$entry
END
if [ "$shell" ] && [ $# = 0 ]; then set -- "$program" $login
elif [ "$shell" ]; then set -- "$program" $login -c '"$@"' "$program" "$@"
fi
[ $# != 0 ] || exit 0
[ -z "$login" ] || set -- sh -c 'cd 2>/dev/null; exec "$@"' sh "$@"
set -- PATH=${MACHINE_PATH} HOME="$home" USER="$user" LOGNAME="$user" SHELL="$program" \\
  SUDO_USER="$USER" SUDO_UID="$(id -u)" SUDO_GID="$(id -g)" \${LANG:+"LANG=$LANG"} \${TERM:+"TERM=$TERM"} "$@"
[ -z "$http_proxy" ] || set -- http_proxy="$http_proxy" https_proxy="$https_proxy" no_proxy="$no_proxy" "$@"
[ "$keep" ] || set -- -i "$@"
[ ! -u ${SWITCH_USER} ] || exec ${SWITCH_USER} --reuid "$uid" --regid "\${group:-$gid}" --init-groups env "$@"
[ "$uid" = 0 ] || fail "a sandbox that root did not start has one user only, and cannot become $user"
exec env "$@"
`

const cloudInit = `#!/bin/sh
# The sandbox's cloud-init. It reports on the instance's user data.
[ "$1" = status ] || { echo "cloud-init: the sandbox has only the status command" >&2; exit 1; }
case " $* " in *" --wait "* | *" -w "*) until [ -e ${BOOT_FINISHED} ]; do sleep 0.05; done ;; esac
if [ ! -e ${BOOT_FINISHED} ]; then echo "status: running"
elif [ ! -s ${USER_DATA_ERRORS} ]; then echo "status: done"
elif ! grep -qv '^${BEYOND_THE_SANDBOX}' ${USER_DATA_ERRORS}; then echo "status: degraded done"; cat ${USER_DATA_ERRORS}; exit 2
else echo "status: error"; cat ${USER_DATA_ERRORS}; exit 1
fi
`

// That of a container forbids packages to start their services.
const policy = '#!/bin/sh\nexit 0\n'

export const SHIMS = { 'usr/bin/sudo': sudo, 'usr/bin/cloud-init': cloudInit, 'usr/sbin/policy-rc.d': policy }
