# make check: both suites, with nothing installed. SPEC=NAME runs tests/spec/NAME_spec.lua alone.
ENGINE_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/engine/*.c))

.PHONY: check check-engine check-lua test-programs
test-programs: $(ENGINE_TESTS)
check: check-engine check-lua

$(ENGINE_TESTS): %: %.o $(ENGINE_OBJECTS)
	$(LINK) $^ $(ENGINE_LIBS) -lcmocka -o $@

# It plays a host that uses OpenMP.
$(BUILD)/tests/engine/guest.o: C_FLAGS += -fopenmp
$(BUILD)/tests/engine/guest: private ENGINE_LIBS += -fopenmp

check-engine: $(ENGINE_TESTS)
	@set -e; for program in $^; do echo $$program; $$program; done

# busted runs inside our interpreter, which a sanitizer build has instrumented.
check-lua: all
	@rm -rf $(BUILD)/scratch
	RADIAL_BUILD=$(abspath $(BUILD)) $(BUILD)/radial tests/spec/run.lua $(SPEC:%=tests/spec/%_spec.lua)
