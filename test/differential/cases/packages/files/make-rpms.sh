#!/bin/sh
# Builds a small rpm repository in /srv/rpms.
set -e
mkdir -p /srv/rpms /etc/yum.repos.d /etc/dnf/vars && cd /srv/rpms

package() {
  printf "Name: $1\nVersion: $2\nRelease: 1\nSummary: $1\nLicense: MIT\nBuildArch: noarch\n$3\n%%description\n%%files\n" >"/tmp/$1-$2.spec"
}

package tea 1.0
package tea 2.0
package cup 1.0
package pot 1.0 'Requires: cup'
package mint 1.0 'Provides: herb'
rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/*.spec
createrepo_c --quiet .
echo 1 >/etc/dnf/vars/releasever
