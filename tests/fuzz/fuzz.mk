# make fuzz [FUZZERS=table] [FUZZ_SECONDS=300]: libFuzzer on each reader. Needs clang and its runtime.
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 300
FUZZ := $(BUILD)/fuzz

# Only what reads a file or uses a model is instrumented: the unrolled kernels would take many minutes.
UNFUZZED := kernels kmeans evaluate mixture/em mixture/select mixture/papers rbf/select rbf/train \
	rbf/warped rbf/papers
FUZZED := $(filter-out $(foreach name,$(UNFUZZED),$(BUILD)/engine/$(name)/%),$(ENGINE_OBJECTS))
# So small a window puts the cuts between pieces, and between windows, inside short inputs.
FUZZ_FLAGS := $(COMMON) -DFUZZING -DWINDOW_BYTES=512 -O1 -g1 -MMD -MP \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(FUZZ)/%.o: %.c
	@mkdir -p $(@D)
	clang -std=c11 $(FUZZ_FLAGS) -c $< -o $@

$(FUZZ)/%.o: %.cc
	@mkdir -p $(@D)
	clang++ -std=c++17 $(FUZZ_FLAGS) -c $< -o $@

$(FUZZERS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/tests/fuzz/%.o $(FUZZED:$(BUILD)/%=$(FUZZ)/%) \
		$(filter-out $(FUZZED),$(ENGINE_OBJECTS))
	clang++ $(FUZZ_FLAGS) $^ $(ENGINE_LIBS) -o $@

.PHONY: fuzz
fuzz: $(FUZZERS:%=$(FUZZ)/%)
	set -e; for name in $(FUZZERS); do \
	    mkdir -p $(FUZZ)/corpus/$$name; \
	    $(FUZZ)/$$name -max_total_time=$(FUZZ_SECONDS) -timeout=120 -verbosity=0 -print_final_stats=1 \
	        -artifact_prefix=$(FUZZ)/$$name- $(FUZZ)/corpus/$$name \
	        $$(test $$name = model && echo tests/spec/models-v* || echo tests/fuzz/seeds/$$name); \
	done
