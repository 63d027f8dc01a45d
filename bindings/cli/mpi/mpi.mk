# The plug-in behind `radial --mpi`, built where MPICH is installed. MPI_LIBS= leaves it out.
ifeq ($(origin MPI_LIBS),undefined)
MPI_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags mpich 2>/dev/null))
MPI_LIBS := $(if $(MPI_CFLAGS),$(shell pkg-config --libs-only-L mpich) -lmpich)
endif
MPI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard bindings/cli/mpi/*.c))
MPI_PLUGIN := $(if $(MPI_LIBS),$(BUILD)/radial-mpi.so)

all: $(MPI_PLUGIN)

$(MPI_OBJECTS): C_FLAGS += -Ibindings/lua -I$(BUILD)/bindings $(LUA_CFLAGS) $(MPI_CFLAGS)
$(BUILD)/bindings/cli/mpi/plugin.o: $(BUILD)/bindings/lockstep.inc

$(BUILD)/bindings/lockstep.inc: bindings/cli/mpi/lockstep.lua
	$(call EMBED_LUA,bindings/cli/mpi)

# Lua and the engine come from the interpreter.
$(BUILD)/radial-mpi.so: $(MPI_OBJECTS)
	$(LINK_SHARED) $^ $(MPI_LIBS) -o $@
