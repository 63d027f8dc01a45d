#!/bin/sh
# Fails if a public struct or enum has changed while RADIAL_ABI, and so the soname, has not.
# tests/hosts/abi.txt has a line for each number, with the digest of the types that it stands for.
set -eu
abi=$(sed -n 's/^#define RADIAL_ABI //p' engine/radial.h)
digest=$(${CC:-cc} -E -P engine/radial.h | tr -d ' \n' |
    grep -oE '(struct|enum)radial_[a-z_]+\{[^}]*\}' | LC_ALL=C sort | sha256sum | cut -c1-16)
grep -qx "$abi $digest" tests/hosts/abi.txt && [ "$(grep -c "^$abi " tests/hosts/abi.txt)" = 1 ] || {
    echo "The public types have changed: raise RADIAL_ABI, and add it with $digest to tests/hosts/abi.txt" >&2
    exit 1
}
