# make install, make uninstall [PREFIX=/usr/local] [DESTDIR=staging folder]; make dist; make deb
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
LUA_MODULE_DIR ?= $(PREFIX)/lib/lua/5.4
# The interpreter finds its plug-ins from where it stands itself.
PLUGIN_DIR = $(patsubst %/bin,%,$(BINDIR))/lib/radial

HEADERS := engine/radial.h engine/radial_options.h bindings/lua/radial_lua.h
TOPIC_HEADERS := $(wildcard engine/radial/*.h)
SHIPPED := $(shell find scripts -name '*.lua') $(wildcard examples/*.lua examples/*.c)
ANNOTATIONS := $(wildcard bindings/lua/radial/meta/*.lua)
DISTRIBUTED := Makefile LICENSE $(wildcard *.md *.rockspec .busted .ci .clang-* .gitignore .lua*) \
	bindings doc engine examples scripts tests

.PHONY: install install-module uninstall dist deb
all: $(BUILD)/libradial-lua.a

# Static only: the host brings its own Lua, and one without Lua links none of this.
$(BUILD)/libradial-lua.a: $(BINDING_OBJECTS)
	$(AR) rcs $@ $^

# What a static OpenBLAS needs in turn. The Fortran runtime refers only weakly to two functions that
# it calls at exit.
BLAS_OWN_LIBS ?= -Wl,-u,pthread_mutex_destroy,-u,pthread_mutex_trylock \
	-lgfortran $(if $(filter /%,$(shell $(CC) -print-file-name=libquadmath.a)),-lquadmath) -lgomp -lm

define PKG_CONFIG_FILE
prefix=$(PREFIX)
libdir=$(LIBDIR:$(PREFIX)/%=$${prefix}/%)
includedir=$(INCLUDEDIR:$(PREFIX)/%=$${prefix}/%)

Name: radial
Description: Gaussian mixtures and RBF networks that choose their own size
Version: $(VERSION)
Cflags: -I$${includedir}
Libs: -L$${libdir} $(if $(filter /usr,$(PREFIX)),,-Wl$(comma)-rpath$(comma)$${libdir}) -lradial-lua -lradial -lm
Libs.private: $(ENGINE_LIBS) $(BLAS_OWN_LIBS) -pthread
endef

install-module: $(BUILD)/radial.so
	install -D -m 755 -t "$(DESTDIR)$(LUA_MODULE_DIR)" $<

install: export RADIAL_PC = $(PKG_CONFIG_FILE)
install: all install-module
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(BUILD)/radial
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" $(HEADERS)
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/radial" $(TOPIC_HEADERS)
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/libradial.a $(BUILD)/libradial-lua.a
	install -m 755 $(BUILD)/libradial.so "$(DESTDIR)$(LIBDIR)/libradial.so.$(VERSION)"
	ln -sf libradial.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libradial.so"
	echo "$$RADIAL_PC" | install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/radial.pc"
	$(if $(strip $(MPI_PLUGINS)),install -D -m 755 -t "$(DESTDIR)$(PLUGIN_DIR)" $(MPI_PLUGINS))
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man1" doc/radial.1
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/radial/annotations" $(ANNOTATIONS)
	@for file in $(SHIPPED); do \
		install -D -m 644 $$file "$(DESTDIR)$(DATADIR)/radial/$$file" || exit; \
	done

# Leaves any file that install did not put there.
uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/radial" "$(DESTDIR)$(LUA_MODULE_DIR)/radial.so" \
		$(patsubst %,"$(DESTDIR)$(PLUGIN_DIR)/radial-%.so",mpich openmpi) \
		 "$(DESTDIR)$(DATADIR)/man/man1/radial.1" \
		$(patsubst %,"$(DESTDIR)$(INCLUDEDIR)/%",$(notdir $(HEADERS)) $(TOPIC_HEADERS:engine/%=%)) \
		$(patsubst %,"$(DESTDIR)$(LIBDIR)/%",libradial.a libradial-lua.a libradial.so $(SONAME) \
			libradial.so.$(VERSION) pkgconfig/radial.pc)
	@rm -f $(patsubst %,"$(DESTDIR)$(DATADIR)/radial/%",$(SHIPPED) \
		$(addprefix annotations/,$(notdir $(ANNOTATIONS))))
	@for folder in "$(DESTDIR)$(INCLUDEDIR)/radial" "$(DESTDIR)$(DATADIR)/radial" "$(DESTDIR)$(PLUGIN_DIR)"; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done

dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --file $(BUILD)/radial-$(VERSION).tar.gz --sort=name --owner=0 --group=0 \
		--exclude=__pycache__ --transform 's,^,radial-$(VERSION)/,S' $(DISTRIBUTED)

DEB = $(BUILD)/radial_$(VERSION)_$(shell dpkg --print-architecture).deb
deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) -s install DESTDIR=$(abspath $(BUILD))/deb PREFIX=/usr LIBDIR=/usr/lib/$(MULTIARCH)
	scripts/make-deb.sh $(BUILD)/deb $(VERSION) $(DEB)
