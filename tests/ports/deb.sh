#!/bin/sh
# deb.sh PACKAGE: installs it on this system, uses it away from the sources, and removes it.
set -eu
package=$(realpath "$1")
if dpkg-query -W -f '${Status}' radial 2>/dev/null | grep -q 'ok installed'; then
    echo "radial is installed already, and this check would remove it" >&2
    exit 1
fi
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
work=$(mktemp -d)
trap 'rm -rf "$work"; $as_root dpkg --purge radial >/dev/null' EXIT
cp tests/hosts/main_job.lua "$work"
cd "$work"
$as_root dpkg --install "$package" >/dev/null
/usr/bin/radial main_job.lua
lua5.4 main_job.lua
/usr/bin/radial -e 'radial.noisy_xor{ n = 200 }:write "xor.csv"'
/usr/bin/radial cluster xor.csv >/dev/null
# shellcheck disable=SC2046
cc /usr/share/radial/examples/host_plain.c $(pkg-config --cflags --libs radial) -o host
./host | grep -q 'worst error'
