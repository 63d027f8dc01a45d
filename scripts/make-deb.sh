#!/bin/sh
# make-deb.sh TREE VERSION PACKAGE: packs an installed tree. The maintainer is $DEBFULLNAME <$DEBEMAIL>.
set -eu
tree=$(realpath "$1")
install -D -m 644 LICENSE "$tree/usr/share/doc/radial/copyright"
install -m 644 -t "$tree/usr/share/doc/radial" README.md CHANGELOG.md doc/*.md doc/*.svg
gzip -9n "$tree"/usr/share/man/man1/*.1

# dpkg-shlibdeps wants to stand in a source package. The MPI plug-ins need their libraries only if used.
source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
mkdir "$source/debian" "$tree/DEBIAN"
: >"$source/debian/control"
depends=$(cd "$source" && dpkg-shlibdeps -O "$tree/usr/bin/radial" |
    sed 's/^shlibs:Depends=//; s/libopenblas0\b/&-openmp/')

echo "activate-noawait ldconfig" >"$tree/DEBIAN/triggers"
cat >"$tree/DEBIAN/control" <<END
Package: radial
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-local build} <${DEBEMAIL:-root@localhost}>
Section: math
Priority: optional
Installed-Size: $(du -sk "$tree" | cut -f1)
Depends: $depends
Recommends: gnuplot-nox
Suggests: lua5.4, mpich | openmpi-bin
Description: clusters, predictions and forecasts from tables, with nothing to tune
 Gaussian mixtures and RBF networks that choose their own size: the radial
 command, the module for Lua 5.4, and the C library with its headers.
END
dpkg-deb --root-owner-group --build "$tree" "$3"
