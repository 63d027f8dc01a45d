# The Lua module: the bindings, with the files under bindings/lua compiled in.
ifndef LUA_CFLAGS
LUA_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags lua5.4 2>/dev/null))
endif
ifndef LUA_LIBS
LUA_LIBS := $(shell pkg-config --libs lua5.4 2>/dev/null)
endif

BINDING_PARTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard bindings/lua/*.c))
BINDING_OBJECTS := $(BUILD)/bindings.o
LUA_PARTS := $(sort $(shell find bindings/lua -name '*.lua' -path '*/radial/*' 2>/dev/null))

all: $(BUILD)/radial.so

# The bindings keep engine objects of any type in the same void pointers.
$(BINDING_PARTS): C_FLAGS += -fno-strict-aliasing -fno-plt -I$(BUILD)/bindings $(LUA_CFLAGS)
$(BUILD)/bindings/lua/module.o: $(BUILD)/bindings/lua_parts.inc

# $(call EMBED_LUA,FOLDER) is a recipe that turns each Lua prerequisite into a C initialiser,
# {"name", bytes ending in 0}, where the name is its path below the folder, as `require` spells it.
define EMBED_LUA
@mkdir -p $(@D)
@for name in $(patsubst $(1)/%.lua,%,$(filter %.lua,$^)); do \
	echo "{\"$$(echo $$name | tr / .)\", (const unsigned char[]){"; \
	od -An -v -tu1 $(1)/$$name.lua | sed 's/[0-9][0-9]*/&,/g'; \
	echo "0}},"; \
done > $@
endef

$(BUILD)/bindings/lua_parts.inc: $(LUA_PARTS) $(sort $(dir $(LUA_PARTS))) bindings/lua/module.mk
	$(call EMBED_LUA,bindings/lua)

# One object that shows only the names in radial_lua.h.
$(BINDING_OBJECTS): $(BINDING_PARTS)
	$(LD) -r $^ -o $@
	$(OBJCOPY) --localize-hidden $@

# Lua itself comes from the program that loads the module.
$(BUILD)/radial.so: $(BINDING_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK_SHARED) -Wl,-Bsymbolic-functions $^ $(ENGINE_LIBS) -o $@
