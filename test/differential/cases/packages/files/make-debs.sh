#!/bin/sh
# Builds a small apt repository in /srv/debs.
set -e
mkdir -p /srv/debs && cd /srv/debs

package() {
  tree=$(mktemp -d) && chmod 755 "$tree" && mkdir "$tree/DEBIAN" "$tree/etc"
  printf "Package: $1\nVersion: $2\nArchitecture: all\nMaintainer: none\nSection: misc\n${3:+$3\n}Description: $1\n" >"$tree/DEBIAN/control"
  echo "$1" >"$tree/etc/$1.conf" && echo "/etc/$1.conf" >"$tree/DEBIAN/conffiles"
  printf '#!/bin/sh\nmkdir -p /srv/case; [ -x /usr/sbin/policy-rc.d ] && /usr/sbin/policy-rc.d; echo $? >/srv/case/%s.policy\n' "$1" >"$tree/DEBIAN/postinst"
  chmod 755 "$tree/DEBIAN/postinst"
  SOURCE_DATE_EPOCH=0 dpkg-deb -Znone -b "$tree" "$1_$2.deb" >/dev/null
  { cat "$tree/DEBIAN/control"; printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "$1_$2.deb" "$(wc -c <"$1_$2.deb")" "$(sha256sum "$1_$2.deb")"; } >>Packages
}

package tea 1.0
package tea 2.0
package cup 1.0
package pot 1.0 'Depends: cup\nRecommends: lid'
package lid 1.0
package mint 1.0 'Provides: herb'
package sage 1.0 'Provides: herb'
package jam++ 1:1.0
