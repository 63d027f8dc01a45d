# make fuzz [FUZZERS=table] [FUZZ_SECONDS=300]: libFuzzer on each reader. Needs clang and its runtime.
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 300
# So small a window puts the cuts between pieces and between windows inside short inputs.
FUZZ_BUILD := BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ CFLAGS=-O1 CPPFLAGS=-DWINDOW_BYTES=512 \
	SANITIZE=fuzzer-no-link,address,undefined

$(FUZZERS:%=$(BUILD)/%-fuzzer): $(BUILD)/%-fuzzer: $(BUILD)/tests/fuzz/%.o $(ENGINE_OBJECTS)
	$(LINK) -fsanitize=fuzzer $^ $(ENGINE_LIBS) -o $@

.PHONY: fuzz
fuzz:
	$(MAKE) $(FUZZ_BUILD) $(FUZZERS:%=$(BUILD)/fuzz/%-fuzzer)
	set -e; for name in $(FUZZERS); do \
	    mkdir -p $(BUILD)/fuzz/corpus/$$name; \
	    $(BUILD)/fuzz/$$name-fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 \
	        -print_final_stats=1 -artifact_prefix=$(BUILD)/fuzz/$$name- \
	        $(BUILD)/fuzz/corpus/$$name tests/fuzz/seeds/$$name; \
	done
