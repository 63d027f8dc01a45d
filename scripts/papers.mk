# make papers: reruns both papers' experiments, and draws their pictures in $(BUILD)/papers.
EXPERIMENTS := noisy_xor mackey_glass rpcl sbc xor_tables

.PHONY: papers run-papers
papers:
	$(WITH_PACKAGES)
	@$(AFRESH) -s all
	@$(MAKE) -s run-papers

run-papers: all
	@mkdir -p $(BUILD)/papers
	@set -e; for name in $(EXPERIMENTS); do \
		$(BUILD)/radial scripts/papers/$$name.lua $(BUILD)/papers; \
	done
	@echo "The pictures are in $(BUILD)/papers."
