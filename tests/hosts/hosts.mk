# radial as others meet it: inside the example hosts, installed, and under MPI.
LUA_STATES := $(BUILD)/tests/engine/lua_states

$(HOSTS:=.o) $(LUA_STATES).o: C_FLAGS += -Ibindings/lua $(LUA_CFLAGS)
$(LUA_STATES): $(BINDING_OBJECTS)
$(LUA_STATES): private ENGINE_LIBS += $(LUA_LIBS)

$(HOSTS): %: %.o $(BINDING_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK) $^ $(LUA_LIBS) $(ENGINE_LIBS) -o $@

test-programs: $(HOSTS)

.PHONY: check-abi check-install check-mpi check-races
check-abi:
	@tests/hosts/abi.sh

check-install:
	+tests/hosts/install.sh $(VERSION)

check-mpi: all
	$(if $(strip $(MPI)),,$(error check-mpi needs MPICH or Open MPI))
	set -e; for mpi in $(MPI); do \
	    RADIAL_MPI=$$mpi RADIAL_BUILD=$(abspath $(BUILD)) $(BUILD)/radial tests/spec/run.lua tests/hosts/mpi_spec.lua; \
	done

RACE_TESTS := $(addprefix $(BUILD)/races/tests/engine/,guest lua_states models sweep)
check-races:
	$(MAKE) BUILD=$(BUILD)/races SANITIZE=thread CFLAGS=-O1 $(RACE_TESTS)
	@set -e; for program in $(RACE_TESTS); do setarch -R $$program; done
