# make check: both suites, with nothing installed. SPEC=NAME runs tests/spec/NAME_spec.lua alone.
ENGINE_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/engine/*.c))
HOSTS := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

.PHONY: check check-engine check-lua test-programs
test-programs: $(ENGINE_TESTS)
check: check-engine check-lua

$(ENGINE_TESTS): %: %.o $(ENGINE_OBJECTS)
	$(LINK) $^ $(ENGINE_LIBS) -lcmocka -o $@

# It plays a host that uses OpenMP.
$(BUILD)/tests/engine/guest.o: C_FLAGS += -fopenmp
$(BUILD)/tests/engine/guest: private ENGINE_LIBS += -fopenmp

# Each program and spec is a target, so that make -j runs them side by side.
ENGINE_RUNS := $(ENGINE_TESTS:$(BUILD)/tests/engine/%=run-engine/%)
SPEC_RUNS := $(addprefix run-spec/,$(or $(SPEC),$(patsubst tests/spec/%_spec.lua,%,$(wildcard tests/spec/*_spec.lua))))

.PHONY: $(ENGINE_RUNS) $(SPEC_RUNS)
check-engine: $(ENGINE_RUNS)
check-lua: $(SPEC_RUNS)

$(ENGINE_RUNS): run-engine/%: $(BUILD)/tests/engine/%
	@echo $<; $<

# busted runs inside our interpreter, which a sanitizer build has instrumented.
$(SPEC_RUNS): run-spec/%: all $(HOSTS)
	@rm -rf $(BUILD)/scratch/$*; echo tests/spec/$*_spec.lua
	@RADIAL_BUILD=$(abspath $(BUILD)) RADIAL_SCRATCH=$* $(BUILD)/radial tests/spec/run.lua tests/spec/$*_spec.lua
