# The parts of `make lint`. FILES narrows format-check and tidy to some C files.
LUALS ?= lua-language-server
FILES ?= $(shell find engine bindings tests examples -name '*.[ch]' -o -name '*.cc' 2>/dev/null)
TIDY_TARGETS = $(addprefix tidy/,$(filter %.c,$(FILES)))
TIDY_FLAGS = $(C_FLAGS) -Ibindings/lua -I$(BUILD)/bindings -I$(BUILD)/bindings/cli $(LUA_CFLAGS) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I mpich)) -DISA=baseline

.PHONY: format-check luacheck types tidy $(TIDY_TARGETS)
format-check:
	clang-format --dry-run --Werror $(FILES)

luacheck:
	luacheck -q .

types:
	$(LUALS) --check=. --checklevel=Warning --logpath=$(abspath $(BUILD))/luals

tidy: $(TIDY_TARGETS)

# `all` makes the generated files that some sources include.
$(TIDY_TARGETS): tidy/%: all
	@report=$$(clang-tidy --quiet $* -- $(TIDY_FLAGS) 2>&1) || { echo "$$report"; exit 1; }
