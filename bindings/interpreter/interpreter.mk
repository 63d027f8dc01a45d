# The `radial` program, with its Lua half and the shipped scripts compiled in.
INTERPRETER_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard bindings/interpreter/*.c))
SHIPPED_SCRIPTS := $(patsubst %,scripts/%.lua,cluster fit predict forecast convert)

all: $(BUILD)/radial

$(INTERPRETER_OBJECTS): C_FLAGS += -Ibindings -I$(BUILD)/bindings $(LUA_CFLAGS)
$(BUILD)/bindings/interpreter/main.o: $(BUILD)/bindings/interpreter.inc $(BUILD)/bindings/scripts.inc

$(BUILD)/bindings/interpreter.inc: $(wildcard bindings/interpreter/*.lua)
	$(call EMBED_LUA,bindings)

$(BUILD)/bindings/scripts.inc: $(SHIPPED_SCRIPTS)
	$(call EMBED_LUA,scripts)

# -E: plug-ins call the program's own radial_ functions.
$(BUILD)/radial: $(INTERPRETER_OBJECTS) $(BINDING_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK) -Wl,-E $^ $(LUA_LIBS) $(ENGINE_LIBS) -ledit -o $@
