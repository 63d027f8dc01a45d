# The `radial` program, with its Lua half and the shipped scripts compiled in.
INTERPRETER_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard bindings/interpreter/*.c))
SHIPPED_SCRIPTS := $(wildcard $(patsubst %,scripts/%.lua,cluster fit predict forecast convert))
INTERPRETER_PARTS := $(filter-out %/terminal.lua,$(wildcard bindings/interpreter/*.lua)) \
	$(SHIPPED_SCRIPTS)

all: $(BUILD)/radial

$(INTERPRETER_OBJECTS): C_FLAGS += -Ibindings -I$(BUILD)/bindings $(LUA_CFLAGS)
$(BUILD)/bindings/interpreter/main.o: $(BUILD)/bindings/interpreter_parts.inc

$(BUILD)/bindings/interpreter_parts.inc: $(INTERPRETER_PARTS)
	@mkdir -p $(@D)
	@for file in $^; do \
		echo "{\"$$(echo $${file%.lua} | sed 's|^bindings/||; s|/|.|')\", (const unsigned char[]){"; \
		od -An -v -tu1 $$file | sed 's/[0-9][0-9]*/&,/g'; \
		echo "0}},"; \
	done > $@

$(BUILD)/radial: $(INTERPRETER_OBJECTS) $(BINDING_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK) $^ $(LUA_LIBS) $(ENGINE_LIBS) -ledit -o $@
