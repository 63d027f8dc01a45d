# The plug-ins behind `radial --mpi`, one for each MPI that is installed. MPI= leaves them out.
MPI_PACKAGE_mpich := mpich
MPI_PACKAGE_openmpi := ompi-c
MPI_LIBRARY_mpich := -lmpich
MPI_LIBRARY_openmpi := -lmpi
ifeq ($(origin MPI),undefined)
MPI := $(foreach mpi,mpich openmpi,$(shell pkg-config --exists $(MPI_PACKAGE_$(mpi)) 2>/dev/null && echo $(mpi)))
endif
MPI_PLUGINS := $(MPI:%=$(BUILD)/radial-%.so)

all: $(MPI_PLUGINS)

$(BUILD)/bindings/cli/mpi/%.o: C_FLAGS += -Ibindings/lua -I$(BUILD)/bindings $(LUA_CFLAGS)
$(BUILD)/bindings/cli/mpi/plugin.o: $(BUILD)/bindings/lockstep.inc

$(BUILD)/bindings/lockstep.inc: bindings/cli/mpi/lockstep.lua
	$(call EMBED_LUA,bindings/cli/mpi)

$(MPI:%=$(BUILD)/bindings/cli/mpi/ranks.%.o): $(BUILD)/bindings/cli/mpi/ranks.%.o: bindings/cli/mpi/ranks.c
	@mkdir -p $(@D)
	$(COMPILE) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(MPI_PACKAGE_$*))) -c $< -o $@

# Lua and the engine come from the interpreter.
$(MPI_PLUGINS): $(BUILD)/radial-%.so: $(BUILD)/bindings/cli/mpi/plugin.o $(BUILD)/bindings/cli/mpi/ranks.%.o
	$(LINK_SHARED) $^ $(shell pkg-config --libs-only-L $(MPI_PACKAGE_$*)) $(MPI_LIBRARY_$*) -o $@
