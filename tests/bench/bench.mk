# make bench [DATA=folder] [ONLY=pattern] [ROWS=1-20,35] [WIDE=1] [PYTHON=python] [RSCRIPT=Rscript]
PYTHON ?= /usr/bin/python3
BENCH_C := $(patsubst tests/bench/programs/%.c,$(BUILD)/bench/%,$(wildcard tests/bench/programs/*.c))

$(BENCH_C): $(BUILD)/bench/%: tests/bench/programs/%.c tests/bench/programs/timing.h $(ENGINE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -O2 $(filter-out %.h,$^) $(ENGINE_LIBS) -o $@

$(BUILD)/bench/armadillo: tests/bench/peers/armadillo.cc
	@mkdir -p $(@D)
	$(CXX) -O3 -march=native -fopenmp -DARMA_NO_DEBUG $< -larmadillo -o $@

$(BUILD)/bench/alglib: tests/bench/peers/alglib.cc
	@mkdir -p $(@D)
	$(CXX) -O3 -march=native -I/usr/include/libalglib $< -lalglib -o $@

.PHONY: run-bench
run-bench: all $(BENCH_C) $(BUILD)/bench/armadillo $(BUILD)/bench/alglib
	@BUILD='$(BUILD)' DATA='$(DATA)' ONLY='$(ONLY)' ROWS='$(ROWS)' WIDE='$(WIDE)' PYTHON='$(PYTHON)' \
	RSCRIPT='$(RSCRIPT)' $(BUILD)/radial tests/bench/run.lua $(wildcard tests/bench/rows/*.lua)
