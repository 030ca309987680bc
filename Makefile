# Builds and installs dbgidx. docs/development.md lists the targets and their settings.
VERSION := 1.1.0
BUILD ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/dbgidx
CFLAGS ?= -O2 -g
# static: only libc is loaded at start, which is most of a query's time. shared: for packagers.
LINK ?= static

# An architecture is found by its `const struct arch arch_NAME`, in a file under src/arch/.
ARCHITECTURES := $(sort $(shell sed -n 's/^const struct arch arch_\([a-z0-9_]*\) = .*/\1/p' \
	$(wildcard src/arch/*.c src/arch/*/*.c)))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ALL_CPPFLAGS = -Isrc -Iinclude -D_GNU_SOURCE -DDBGIDX_VERSION='"$(VERSION)"' \
	-DARCHITECTURES='$(patsubst %,ARCH(%),$(ARCHITECTURES))' $(PACKAGE_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread -ffunction-sections -fdata-sections $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -Wl,--gc-sections,--as-needed $(LDFLAGS)

PKG_CONFIG ?= pkg-config
PACKAGES := libarchive libdw libelf sqlite3 jansson libzstd liblzma zlib lzo2 nettle libxxhash
PACKAGE_CFLAGS := $(shell $(PKG_CONFIG) --silence-errors --cflags $(PACKAGES))
SHARED_LIBRARIES := $(shell $(PKG_CONFIG) --silence-errors --libs $(PACKAGES))
# Not `pkg-config --static`, which adds libxml2 and libacl for parts of libarchive that we never
# call, and leaves out liblz4.
STATIC_LIBRARIES := $(SHARED_LIBRARIES) -lbz2 -llz4
ifeq ($(LINK),static)
LINK_OBJECTS := $(BUILD)/src/cli/link/lazy_libm.o
LIBRARIES := -Wl,-Bstatic $(STATIC_LIBRARIES) -Wl,-Bdynamic -lm $(LDLIBS)
else ifeq ($(LINK),shared)
LIBRARIES := $(SHARED_LIBRARIES) -lm $(LDLIBS)
else
$(error LINK is static or shared, not '$(LINK)')
endif

SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard src/cli/*.c)))
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/%,$(SOURCES)))
CORE := $(BUILD)/libdbgidx.a
EMBEDDED := $(filter-out %.c %.h,$(wildcard schema/*.* schema/*/*.* src/output/*.*))

COMPILE = $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS)
LINK_PROGRAM = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS)
INPUTS = $(filter %.o %.a,$^)

.PHONY: all static install uninstall deb dist clean FORCE
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

all: $(BUILD)/dbgidx
static: $(BUILD)/dbgidx-static

# $(call remember,NAME): $(BUILD)/NAME is a file that changes when the variable NAME does.
define remember
ifneq ($$(strip $$(file <$(BUILD)/$1)),$$(strip $$($1)))
$(BUILD)/$1: FORCE
endif
$(BUILD)/$1:
	@mkdir -p $$(@D)
	@printf '%s\n' '$$(subst ','\'',$$($1))' >$$@
endef
compile.flags = $(COMPILE)
link.flags = $(LINK_PROGRAM) $(LIBRARIES)
sources.list = $(SOURCES)
$(foreach name,compile.flags link.flags sources.list,$(eval $(call remember,$(name))))

$(BUILD)/libraries.found: $(BUILD)/compile.flags $(BUILD)/link.flags
	@$(PKG_CONFIG) --print-errors --exists $(PACKAGES) || \
		{ echo "On Debian, 'scripts/install-packages build' installs the libraries." >&2; exit 1; }
	@touch $@

$(BUILD)/%.o: %.c $(BUILD)/compile.flags | $(BUILD)/libraries.found
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# The compiler's dependency files do not list the files that .incbin embeds.
$(patsubst %.c,$(BUILD)/%.o,$(shell grep -liE 'incbin|embed' $(SOURCES))): $(EMBEDDED)

$(CORE): $(CORE_OBJECTS) $(BUILD)/sources.list
	rm -f $@
	$(AR) qcs $@ $(INPUTS)

$(BUILD)/dbgidx: $(CLI_OBJECTS) $(LINK_OBJECTS) $(CORE) $(BUILD)/link.flags
	$(LINK_PROGRAM) -o $@ $(INPUTS) $(LIBRARIES)

$(BUILD)/dbgidx-static: $(CLI_OBJECTS) $(patsubst %,$(BUILD)/src/cli/link/%.o,no_dlopen no_nss) \
		$(CORE) $(BUILD)/link.flags
	$(LINK_PROGRAM) -static -Wl,--wrap=dlopen,--wrap=dlerror,--wrap=getpwuid -o $@ $(INPUTS) \
		$(STATIC_LIBRARIES) -lm $(LDLIBS)

BASH_COMPLETION = $(DATADIR)/bash-completion/completions/dbgidx
DOCS := $(wildcard docs/*.md)
RUNTIME := $(wildcard include/dbgidx/*.h)
ZSH_COMPLETION = $(DATADIR)/zsh/site-functions/_dbgidx

install: all
	install -D -m 755 $(BUILD)/dbgidx "$(DESTDIR)$(BINDIR)/dbgidx"
	install -D -m 644 man/dbgidx.1 "$(DESTDIR)$(MANDIR)/man1/dbgidx.1"
	install -D -m 644 man/dbgidx-cache.5 "$(DESTDIR)$(MANDIR)/man5/dbgidx-cache.5"
	install -D -m 644 scripts/completion/dbgidx.bash "$(DESTDIR)$(BASH_COMPLETION)"
	install -D -m 644 scripts/completion/dbgidx.zsh "$(DESTDIR)$(ZSH_COMPLETION)"
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/dbgidx" $(RUNTIME)
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" README.md
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/docs" $(DOCS)

uninstall:
	rm -f $(patsubst %,"$(DESTDIR)$(DOCDIR)/%",README.md $(DOCS))
	rm -f $(RUNTIME:include/%="$(DESTDIR)$(INCLUDEDIR)/%")
	rm -f "$(DESTDIR)$(BINDIR)/dbgidx" "$(DESTDIR)$(MANDIR)/man1/dbgidx.1" \
		"$(DESTDIR)$(MANDIR)/man5/dbgidx-cache.5" "$(DESTDIR)$(BASH_COMPLETION)" \
		"$(DESTDIR)$(ZSH_COMPLETION)"

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb PREFIX=/usr BINDIR=/usr/bin DATADIR=/usr/share \
		INCLUDEDIR=/usr/include MANDIR=/usr/share/man DOCDIR=/usr/share/doc/dbgidx
	scripts/make-deb $(VERSION) $(BUILD)/deb $(BUILD)

DISTRIBUTED := examples .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md mypy.ini \
	ruff.toml bench docs include man schema scripts src testdata tests
dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --file=$(BUILD)/dbgidx-$(VERSION).tar.gz --sort=name --owner=0 --group=0 \
		--numeric-owner --exclude=__pycache__ --transform='s,^,dbgidx-$(VERSION)/,S' $(DISTRIBUTED)

clean:
	rm -rf $(BUILD)

# `make -j clean all` must not do both at once.
ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
$(addprefix $(BUILD)/,compile.flags link.flags sources.list): FORCE
endif

# Tests and lint use every core, unless -j says how many.
JOBS ?= $(shell nproc)
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

include tests/tests.mk scripts/lint.mk
-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(TEST_SOURCES))
