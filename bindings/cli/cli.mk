# The `radial` program, with its Lua half and the shipped scripts compiled in.
INTERPRETER_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard bindings/cli/*.c))
SHIPPED_SCRIPTS := $(filter-out scripts/mackey_glass.lua,$(wildcard scripts/*.lua))

all: $(BUILD)/radial

$(INTERPRETER_OBJECTS): C_FLAGS += -Ibindings/lua -I$(BUILD)/bindings $(LUA_CFLAGS)
$(BUILD)/bindings/cli/main.o: $(BUILD)/bindings/cli.inc $(BUILD)/bindings/scripts.inc

$(BUILD)/bindings/cli.inc: $(wildcard bindings/cli/*.lua)
	$(call EMBED_LUA,bindings)

$(BUILD)/bindings/scripts.inc: $(SHIPPED_SCRIPTS)
	$(call EMBED_LUA,scripts)

# -E: plug-ins call the program's own radial_ functions.
$(BUILD)/radial: $(INTERPRETER_OBJECTS) $(BINDING_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK) -Wl,-E $^ $(LUA_LIBS) $(ENGINE_LIBS) -ledit -o $@
