# make quality [DATA=folder] [SUITE=pattern] [SET=pattern] [ASIDE=1]: the accuracy of the defaults.
.PHONY: quality
quality: $(BUILD)/radial
	@DATA='$(DATA)' SUITE='$(SUITE)' SET='$(SET)' ASIDE='$(ASIDE)' $< tests/quality/run.lua
