#!/bin/sh
# musl.sh BUILD FLAG...: compiles the C sources against musl's headers in place of glibc's.
set -eu
build=$1
shift
machine=$(cc -dumpmachine)
others=$(mktemp -d)
trap 'rm -rf "$others"' EXIT
# Only the libraries' own headers may be found beside musl's.
for name in Random123 editline histedit.h lbfgs.h lapack.h lapacke_mangling.h linux asm-generic zlib.h zconf.h \
    "$machine/asm" "$machine/cblas.h" "$machine/openblas_config.h" "$machine/lua5.4-deb-multiarch.h"; do
    ln -s "/usr/include/$name" "$others"
done
find engine bindings examples -name '*.c' ! -path '*/mpi/*' | xargs -n 20 -P "$(nproc)" \
    cc "$@" -fsyntax-only -Werror -DISA=baseline -nostdinc -isystem "/usr/include/${machine%-gnu}-musl" \
    -isystem "$(cc -print-file-name=include)" -isystem "$others" -isystem /usr/include/lua5.4 \
    -Ibindings/lua -I"$build/bindings"
