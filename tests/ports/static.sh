#!/bin/sh
# static.sh BUILD: links a host with no shared library at all, by pkg-config's flags, and runs it.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make -s install BUILD="$1" PREFIX="$work"
# shellcheck disable=SC2046
cc -static examples/host_plain.c -o "$work/host" \
    $(PKG_CONFIG_PATH=$work/lib/pkgconfig pkg-config --cflags --libs --static radial)
if readelf -d "$work/host" | grep NEEDED; then exit 1; fi
"$work/host" | grep -q 'worst error'
