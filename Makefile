# make: build.  make demo, make test, make bench, make lint: also install what they need.
VERSION := $(shell sed -n 's/^\#define RADIAL_VERSION "\(.*\)"/\1/p' engine/radial.h)
BUILD ?= build
CFLAGS ?= -O2
CXXFLAGS ?= $(CFLAGS)

WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wno-format-nonliteral -Wundef \
	-Wno-missing-field-initializers
# SANITIZE=address,undefined instruments everything; give it a BUILD folder of its own.
INSTRUMENT := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -g1)
COMMON := -fPIC -fvisibility=hidden -D_GNU_SOURCE -Iengine $(WARNINGS) $(INSTRUMENT) $(CPPFLAGS)
C_FLAGS := -std=c11 -fopenmp -fno-math-errno -Wstrict-prototypes -Wmissing-prototypes $(COMMON)
COMPILE = $(CC) $(C_FLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -fopenmp $(INSTRUMENT) $(LDFLAGS)
# Unloading would take libgomp from under its live workers.
LINK_SHARED = $(LINK) -shared -Wl,-z,nodelete

# Only OpenBLAS's OpenMP flavour shares our threads, and Debian's alternatives prefer another.
BLAS_DIR := $(wildcard /usr/lib/$(shell $(CC) -print-multiarch)/openblas-openmp)
comma := ,
BLAS_LIBS ?= $(if $(BLAS_DIR),-L$(BLAS_DIR) -Wl$(comma)-rpath$(comma)$(BLAS_DIR)) -lopenblas
ENGINE_LIBS := $(BLAS_LIBS) -llbfgs -lcsv -ljansson -lm $(LDLIBS)

ISAS := baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
ISA_FLAGS_avx2 := -mavx2 -mfma
ISA_FLAGS_avx512 := -mavx512f -mavx512dq -mavx512vl -mfma

KERNEL_SOURCES := $(wildcard engine/kernels/*.c)
ENGINE_SOURCES := $(filter-out $(KERNEL_SOURCES),$(wildcard engine/*/*.c engine/*/*.cc))
ENGINE_OBJECTS := $(patsubst %,$(BUILD)/%.o,$(basename $(ENGINE_SOURCES))) \
	$(foreach isa,$(ISAS),$(KERNEL_SOURCES:%.c=$(BUILD)/%.$(isa).o))
SONAME := libradial.so.$(firstword $(subst ., ,$(VERSION)))

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(BUILD)/libradial.so $(BUILD)/libradial.a

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/%.o: %.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -fno-exceptions -fno-rtti $(COMMON) $(CXXFLAGS) -MMD -MP -c $< -o $@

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
	objcopy --localize-hidden $(BUILD)/libradial.o
	$(AR) rcs $@ $(BUILD)/libradial.o

clean:
	rm -rf $(BUILD)

include $(wildcard bindings/*.mk bindings/*/*.mk scripts/*.mk tests/*.mk tests/*/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
