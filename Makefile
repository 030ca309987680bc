# Builds and installs dbgidx. docs/development.md lists the targets and their settings.
VERSION := 1.0.0
BUILD ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
CFLAGS ?= -O2 -g
# static: only libc is loaded at start, which is most of a query's time. shared: for packagers.
LINK ?= static

# src/arch/NAME.c defines arch_NAME, and that is all it takes to add an architecture.
ARCHITECTURES := $(filter-out arch %_decode,$(basename $(notdir $(sort $(wildcard src/arch/*.c)))))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ALL_CPPFLAGS = -Isrc -D_GNU_SOURCE -DDBGIDX_VERSION='"$(VERSION)"' \
	-DARCHITECTURES='$(patsubst %,ARCH(%),$(ARCHITECTURES))' $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread -ffunction-sections -fdata-sections $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -Wl,--gc-sections,--as-needed $(LDFLAGS)

SHARED_LIBRARIES := -larchive -ldw -lelf -lsqlite3 -ljansson -lzstd -llzma -lz -lnettle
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

$(BUILD)/libraries.found: scripts/check-libraries $(BUILD)/compile.flags $(BUILD)/link.flags
	@$< $(LINK) $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
	@touch $@

$(BUILD)/%.o: %.c $(BUILD)/compile.flags | $(BUILD)/libraries.found
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# The compiler's lists of dependencies miss what the assembler reads.
$(patsubst %.c,$(BUILD)/%.o,$(shell grep -liE 'incbin|embed' $(SOURCES))): $(EMBEDDED)

$(CORE): $(CORE_OBJECTS) $(BUILD)/sources.list
	rm -f $@
	$(AR) qcs $@ $(INPUTS)

$(BUILD)/dbgidx: $(CLI_OBJECTS) $(LINK_OBJECTS) $(CORE) $(BUILD)/link.flags
	$(LINK_PROGRAM) -o $@ $(INPUTS) $(LIBRARIES)

$(BUILD)/dbgidx-static: $(CLI_OBJECTS) $(BUILD)/src/cli/link/no_dlopen.o $(CORE) $(BUILD)/link.flags
	$(LINK_PROGRAM) -static -Wl,--wrap=dlopen,--wrap=dlerror -o $@ $(INPUTS) \
		$(STATIC_LIBRARIES) -lm $(LDLIBS)

# What is installed: each file, an = sign, and the setting and path that say where it goes.
INSTALLED := $(BUILD)/dbgidx=BINDIR=dbgidx \
	$(foreach page,$(wildcard man/*.[1-9]),\
		$(page)=MANDIR=man$(subst .,,$(suffix $(page)))/$(notdir $(page))) \
	scripts/completion/dbgidx.bash=DATADIR=bash-completion/completions/dbgidx \
	scripts/completion/dbgidx.zsh=DATADIR=zsh/site-functions/_dbgidx
field = $(word $1,$(subst =, ,$2))
destination = "$(DESTDIR)$($(call field,2,$1))/$(call field,3,$1)"
define install_file
install -D -m $(if $(filter BINDIR,$(call field,2,$1)),755,644) $(call field,1,$1) $(destination)

endef

install: all
	$(foreach file,$(INSTALLED),$(call install_file,$(file)))

uninstall:
	rm -f $(foreach file,$(INSTALLED),$(call destination,$(file)))

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb PREFIX=/usr BINDIR=/usr/bin DATADIR=/usr/share \
		MANDIR=/usr/share/man
	scripts/make-deb $(VERSION) $(BUILD)/deb $(BUILD)

DISTRIBUTED := .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md mypy.ini \
	ruff.toml docs man schema scripts src testdata tests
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
