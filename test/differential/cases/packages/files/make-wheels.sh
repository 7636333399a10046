#!/bin/sh
# Builds a few Python packages in /srv/wheels, and makes that folder pip's only source.
set -e
mkdir -p /srv/wheels && cd /srv/wheels

package() {
  about=$1-$2.dist-info && mkdir "$about"
  printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "$1" "$2" >"$about/METADATA"
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$about/WHEEL"
  touch "$about/RECORD" "$1.py"
  zip -qrm "$1-$2-py3-none-any.whl" "$about" "$1.py"
}

package green_tea 1.0
package green_tea 2.0
package cup 1.0
printf '[global]\nno-index = true\nfind-links = /srv/wheels\n' >/etc/pip.conf
