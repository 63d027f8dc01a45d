# make: build.  make demo, make test, make bench, make lint: also install what they need.
VERSION := $(shell sed -n 's/^\#define RADIAL_VERSION "\(.*\)"/\1/p' engine/radial.h)
BUILD ?= build
CFLAGS ?= -O2
CXXFLAGS ?= $(CFLAGS)
OBJCOPY ?= objcopy

WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wno-format-nonliteral -Wundef \
	-Wno-missing-field-initializers
# SANITIZE=address,undefined instruments everything; give it a BUILD folder of its own.
INSTRUMENT := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -g1)
COMMON := -fPIC -fvisibility=hidden -D_GNU_SOURCE -Iengine $(WARNINGS) $(INSTRUMENT) $(CPPFLAGS)
C_FLAGS := -std=c11 -pthread -fopenmp-simd -fno-math-errno -Wstrict-prototypes -Wmissing-prototypes $(COMMON)
# gcc's unique symbols cannot be made local; clang emits none.
NO_UNIQUE := $(shell $(CXX) -fno-gnu-unique -E -xc++ /dev/null >/dev/null 2>&1 && echo -fno-gnu-unique)
COMPILE = $(CC) $(C_FLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(INSTRUMENT) $(LDFLAGS)
# Unloading would take the code from under the live workers.
LINK_SHARED = $(LINK) -shared -Wl,-z,nodelete -Wl,--version-script=engine/exports.map

# OpenBLAS's OpenMP flavour starts no threads of its own, but Debian's alternatives prefer another.
MULTIARCH := $(shell $(CC) -print-multiarch 2>/dev/null || gcc -print-multiarch)
BLAS_DIR := $(wildcard /usr/lib/$(MULTIARCH)/openblas-openmp)
comma := ,
BLAS_LIBS ?= $(if $(BLAS_DIR),-L$(BLAS_DIR) -Wl$(comma)-rpath$(comma)$(BLAS_DIR)) -lopenblas
ENGINE_LIBS := $(BLAS_LIBS) -llbfgs -lstdc++ -lz -lm $(LDLIBS)

ISAS := baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
ISA_FLAGS_avx2 := -mavx2 -mfma
ISA_FLAGS_avx512 := -mavx512f -mavx512dq -mavx512vl -mfma

KERNEL_SOURCES := $(wildcard engine/kernels/*.c)
ENGINE_SOURCES := $(filter-out $(KERNEL_SOURCES),$(sort $(shell find engine -name "*.c" -o -name "*.cc")))
ENGINE_OBJECTS := $(patsubst %,$(BUILD)/%.o,$(basename $(ENGINE_SOURCES))) \
	$(foreach isa,$(ISAS),$(KERNEL_SOURCES:%.c=$(BUILD)/%.$(isa).o))
SONAME := libradial.so.$(shell sed -n 's/^\#define RADIAL_ABI //p' engine/radial.h)

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(BUILD)/libradial.so $(BUILD)/libradial.a

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/%.o: %.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -fno-exceptions -fno-rtti $(NO_UNIQUE) $(COMMON) $(CXXFLAGS) -MMD -MP -c $< -o $@

define KERNEL_RULE
$(BUILD)/%.$(1).o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) -ffp-contract=fast -DISA=$(1) $(ISA_FLAGS_$(1)) -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call KERNEL_RULE,$(isa))))

$(BUILD)/libradial.so: $(ENGINE_OBJECTS)
	$(LINK_SHARED) -Wl,-soname,$(SONAME) $^ $(ENGINE_LIBS) -o $@
	ln -sf libradial.so $(BUILD)/$(SONAME)

# One object with its internal names made local, so that they cannot clash with a host's.
$(BUILD)/libradial.a: $(ENGINE_OBJECTS)
	$(LD) -r --force-group-allocation $^ -o $(BUILD)/libradial.o
	$(OBJCOPY) --wildcard --keep-global-symbol='radial_*' $(BUILD)/libradial.o
	$(AR) rcs $@ $(BUILD)/libradial.o

BUILD_PACKAGES := gcc g++ libc6-dev binutils pkg-config liblua5.4-dev libopenblas-openmp-dev \
	liblapacke-dev liblbfgs-dev librandom123-dev libfast-float-dev rapidjson-dev \
	libedit-dev zlib1g-dev gnuplot-nox
TEST_PACKAGES := lua5.4 lua-busted libcmocka-dev libopenblas0-pthread libopenblas0-serial
LINT_PACKAGES := clang-format clang-tidy libomp-dev libmpich-dev libarmadillo-dev lua-check
BENCH_PACKAGES := libarmadillo-dev libalglib-dev python3-sklearn python3-scipy python3-pandas \
	python3-faiss python3-matplotlib

# Each installs what is missing, then starts make afresh so that it finds those packages.
.PHONY: demo test lint bench
WITH_PACKAGES = @scripts/install-packages.sh $(BUILD_PACKAGES)
AFRESH = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

demo:
	$(WITH_PACKAGES)
	@$(AFRESH) -s all
	$(BUILD)/radial scripts/mackey_glass.lua

test:
	$(WITH_PACKAGES) $(TEST_PACKAGES)
	@$(AFRESH) -s all test-programs
	@$(AFRESH) -s --output-sync=target check

lint:
	$(WITH_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES)
	@$(AFRESH) -s -k check-abi format-check luacheck types tidy

bench:
	$(WITH_PACKAGES) $(BENCH_PACKAGES)
	@$(AFRESH) -s run-bench

clean:
	rm -rf $(BUILD)

include $(wildcard bindings/lua/*.mk bindings/*.mk bindings/cli/*.mk bindings/cli/*/*.mk scripts/*.mk tests/*.mk tests/*/*.mk)
-include $(shell find $(addprefix $(BUILD)/,engine bindings tests examples fuzz) -name '*.d' 2>/dev/null)
