rockspec_format = "3.0"
package = "radial"
version = "0.2.0-1"
source = { url = "file://radial-0.2.0.tar.gz" } -- what `make dist` writes
description = {
    summary = "Gaussian mixtures and RBF networks that choose their own size",
    license = "MIT",
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
build = {
    type = "make",
    build_target = "build/radial.so",
    install_target = "install-module",
    variables = {
        CFLAGS = "$(CFLAGS)",
        LUA_CFLAGS = "-I$(LUA_INCDIR)",
        LUA_MODULE_DIR = "$(LIBDIR)",
    },
    copy_directories = { "doc" },
}
