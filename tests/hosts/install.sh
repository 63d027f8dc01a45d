#!/bin/sh
# Installs radial in each supported way, deletes the sources, and uses what was installed.
# The builds are unoptimised, to save time; the other tests cover the optimised code.
set -eu
version=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LD_LIBRARY_PATH LUA_CPATH LUA_CPATH_5_4
job=$work/main_job.lua
cp tests/hosts/main_job.lua "$job"
make -s dist BUILD="$work"
if [ -e .git ]; then
    tar -tzf "$work/radial-$version.tar.gz" | sed 's,^[^/]*/,,' >"$work/archived"
    if git ls-files | grep -vxFf "$work/archived"; then
        echo "the files above are missing from the archive" >&2
        exit 1
    fi
fi
cd "$work"

unpack() {
    tar -xzf "radial-$version.tar.gz"
    mv "radial-$version" "$1"
}

build() {
    make -s BUILD=build CFLAGS=-O0 "$@"
}

use_interpreter() {
    "$1/bin/radial" "$job"
    "$1/bin/radial" -e 'radial.noisy_xor{ n = 200 }:write "xor.csv"'
    "$1/bin/radial" cluster xor.csv >/dev/null
    test -s "$1/share/man/man1/radial.1"
    if [ -e "$1/lib/radial/radial-mpich.so" ]; then
        mpirun.mpich -n 2 "$1/bin/radial" --mpi -e 'print "ranks started"' </dev/null
    fi
}

use_module() {
    LUA_CPATH="$1/lib/lua/5.4/?.so" lua5.4 "$job"
    readelf -d "$1/lib/lua/5.4/radial.so" | grep -q NODELETE
}

# shellcheck disable=SC2046
use_libraries() {
    export PKG_CONFIG_PATH="$1/lib/pkgconfig"
    examples=$1/share/radial/examples
    readelf -d "$1/lib/libradial.so" | grep -q "soname: \[libradial.so.$(sed -n 's/^#define RADIAL_ABI //p' "$1/include/radial.h")\]"
    if { nm -D --defined-only "$1/lib/libradial.so"; nm -g --defined-only "$1/lib/libradial.a"; } |
        grep ' [A-Za-z] ' | grep -v ' radial_'; then
        echo "the names above should be private" >&2
        exit 1
    fi
    cc "$examples/host_plain.c" $(pkg-config --cflags --libs radial) -o plain
    c++ -x c++ "$examples/host_plain.c" $(pkg-config --cflags --libs radial) -o plain++
    cc "$examples/host_plain.c" "$1/lib/libradial.a" $(pkg-config --cflags --libs --static radial) -o static
    cc "$examples/host_lua.c" $(pkg-config --cflags --libs radial lua5.4) -o with_lua
    cc "$examples/host_confined.c" $(pkg-config --cflags --libs radial lua5.4) -pthread -o confined
    for host in plain plain++ static with_lua; do "./$host" >/dev/null; done
    ./confined 'print(radial.version)' | grep -qx "$version"
}

echo "from the archive, staged and then moved into place"
unpack source
test -z "$(find source -xtype l)"
build -C source install PREFIX="$work/a" DESTDIR="$work/stage"
test ! -e a
cp -a "stage$work/a" a
build -C source uninstall PREFIX="$work/a" DESTDIR="$work/stage"
test -z "$(find stage ! -type d)"
rm -rf source
use_interpreter "$work/a"
use_module "$work/a"
use_libraries "$work/a"

echo "from a clone"
unpack origin
git -C origin init -q
git -C origin add .
git -C origin -c user.name=radial -c user.email=radial@localhost commit -qm "Add the sources"
git clone -q "file://$work/origin" source
build -C source install PREFIX="$work/b"
rm -rf source origin
use_interpreter "$work/b"

echo "with luarocks"
unpack source
(cd source && luarocks --lua-version=5.4 --tree="$work/c" make "radial-$version-1.rockspec" CFLAGS=-O0 >../log) ||
    { cat log; exit 1; }
rm -rf source
use_module "$work/c"
