# make check-ports: other compilers, processors, C libraries and MPIs, and the Debian package.
PORT_PACKAGES := clang libomp-dev crossbuild-essential-arm64 qemu-user musl-dev libopenmpi-dev \
	openmpi-bin libmpich-dev gfortran dpkg-dev

.PHONY: check-ports check-clang check-arm64 check-musl check-static check-deb
check-ports:
	$(WITH_PACKAGES) $(TEST_PACKAGES) $(PORT_PACKAGES)
	@$(AFRESH) -s check-musl check-static check-deb
	@$(MAKE) -s check-mpi
	@$(MAKE) -s check-clang
	@$(MAKE) -s check-arm64

check-clang:
	@$(AFRESH) -s --output-sync=target BUILD=$(BUILD)/clang CC=clang CXX=clang++ check

check-arm64:
	+tests/ports/arm64.sh $(BUILD)/arm64

check-musl: all
	tests/ports/musl.sh $(BUILD) $(C_FLAGS)

check-static: all
	+tests/ports/static.sh $(BUILD)

check-deb: deb
	tests/ports/deb.sh $(DEB)
