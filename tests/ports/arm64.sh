#!/bin/sh
# arm64.sh FOLDER: cross-compiles for ARM64 and runs the tests under qemu. The libraries are unpacked
# below the folder, so that the system gets no second architecture. SOURCES narrows the engine's
# tests. SPEC names other specs: all of them would take an hour.
set -eu
mkdir -p "$1"
build=$(cd "$1" && pwd)
root=$build/root

if [ ! -e "$root/complete" ]; then
    mkdir -p "$build/apt/lists/partial" "$build/apt/archives/partial" "$root"
    : >"$build/apt/status"
    set -- -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State="$build/apt" -o Dir::State::status="$build/apt/status" -o Dir::Cache="$build/apt"
    apt-get "$@" update
    apt-get "$@" install --download-only --no-install-recommends -y libc6-dev libstdc++6 \
        libopenblas-openmp-dev liblbfgs-dev liblua5.4-dev libedit-dev zlib1g-dev libcmocka-dev \
        lua-filesystem lua-system lua-term
    for package in "$build"/apt/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
    # Links that start from / would lead out of the tree.
    find "$root" -lname '/*' | while read -r link; do ln -sfn "$root$(readlink "$link")" "$link"; done
    rm "$root"/usr/lib/aarch64-linux-gnu/libc.so "$root"/usr/lib/aarch64-linux-gnu/libc.a # the compiler has its own
    touch "$root/complete"
fi

libraries=$root/usr/lib/aarch64-linux-gnu
search=$libraries/openblas-openmp:$libraries:$root/lib/aarch64-linux-gnu
real=$build/real
make -s -j"$(nproc)" BUILD="$real" CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
    LD=aarch64-linux-gnu-ld AR=aarch64-linux-gnu-ar OBJCOPY=aarch64-linux-gnu-objcopy MPI= \
    CPPFLAGS="-idirafter $root/usr/include/aarch64-linux-gnu -idirafter $root/usr/include/aarch64-linux-gnu/openblas-openmp" \
    LDFLAGS="-L$libraries -Wl,-rpath-link,$search" BLAS_DIR="$libraries/openblas-openmp" \
    all test-programs

# The specs start programs, so each gets a stand-in that goes through qemu.
emulate="qemu-aarch64 -cpu cortex-a72 -L $root -U OPENBLAS_CORETYPE -E RADIAL_EMULATED=1 -E LD_LIBRARY_PATH=$search"
for program in radial examples/host_plain examples/host_lua examples/host_confined; do
    mkdir -p "$(dirname "$build/$program")"
    printf '#!/bin/sh\nexec %s %s "$@"\n' "$emulate" "$real/$program" >"$build/$program"
    chmod +x "$build/$program"
done

for source in ${SOURCES-tests/engine/*.c}; do
    echo "$source"
    $emulate "$real/${source%.c}"
done
export LUA_CPATH="$libraries/lua/5.4/?.so"
rm -rf "$build/scratch"
# shellcheck disable=SC2046,SC2086 # one word for each spec
RADIAL_BUILD=$build "$build/radial" tests/spec/run.lua \
    $(for name in ${SPEC:-stored em kmeans read write npy export evaluation}; do echo "tests/spec/${name}_spec.lua"; done)
