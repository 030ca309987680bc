# Formatter, linters and compiler warnings. A C file is checked again only when it or a header
# has changed.
LINT := $(BUILD)/lint
C_FILES := $(SOURCES) $(sort $(wildcard tests/*/*.c))
HEADERS := $(sort $(wildcard src/*/*.h src/*/*/*.h tests/*/*.h include/*/*.h examples/*/*.h))
FIXTURES := $(sort $(wildcard testdata/*.[ch] testdata/*/*.[ch] testdata/*/*/*.[ch] examples/*/*.c))
# These include a header that dbgidx makes.
AGENTS := $(wildcard examples/agent/*.c testdata/bpf/recorder*.c testdata/bpf/native/*.c)

# Scripts have no file extension, so their first line tells their language.
scripts_in = $(shell find $2 -type f ! -path '*/seeds/*' -exec \
	awk 'FNR == 1 && /^.!.*$1/ { print FILENAME } { nextfile }' {} +)
named = $(shell find $2 -name '$1')
SHELL_FILES = $(sort $(call scripts_in,(sh|bats)$$,.ci bench scripts tests) \
	$(foreach suffix,sh bash bats,$(call named,*.$(suffix),scripts src tests)))
python_in = $(sort $(call scripts_in,python,$1) $(call named,*.py,$1))

LINTERS := $(addprefix lint-,format layout man python shell warnings tidy fixtures agents)
.PHONY: lint format $(LINTERS)

lint:
	@$(MAKE) $(PARALLEL) -s -k --output-sync $(LINTERS)

format:
	clang-format -i $(C_FILES) $(HEADERS) $(FIXTURES)

lint-format:
	clang-format --dry-run --Werror $(C_FILES) $(HEADERS) $(FIXTURES)

lint-layout:
	scripts/check-layout

lint-man:
	mandoc -T lint -W warning $(wildcard man/*.[1-9])

lint-python:
	mypy --cache-dir=$(LINT)/mypy --no-error-summary $(call python_in,bench scripts)
	ruff=$$(scripts/find-ruff) && "$$ruff" check --quiet --no-cache $(call python_in,bench scripts tests)

lint-shell:
	shellcheck --external-sources $(SHELL_FILES)

lint-warnings: $(C_FILES:%=$(LINT)/%.warnings)
lint-tidy: $(C_FILES:%=$(LINT)/%.tidy)

# The tests define these names as they build each fixture.
lint-fixtures:
	printf '%s\n' $(filter-out $(AGENTS),$(filter %.c,$(FIXTURES))) | xargs -I FILE \
		clang-tidy --quiet FILE -- -Itestdata -DRELEASE='"1"' -DNAME='"a"' -DPADDING=1 \
		-DOPENAT=1 -DSPLICE=1

# Their header needs no real kernel: it has the names of the specs, whatever sites these have.
# The dbgidx that makes it is a separate build, because the tests may be running the usual one.
lint-agents:
	$(MAKE) BUILD=$(LINT)/program CFLAGS=-O0
	gcc -g -nostdlib -static -Wl,--build-id,-e0,--unresolved-symbols=ignore-all -Itestdata -DRELEASE='"6.12.0"' \
		testdata/skeleton/kernel.c -o $(LINT)/vmlinux
	sed 's/^[a-z]/?&/' examples/agent/probes.txt | \
		$(LINT)/program/dbgidx probe -q -k $(LINT)/vmlinux -f - --format c >$(LINT)/probes.h
	for file in $(AGENTS); do \
		case $$file in \
		*.bpf.c) flags="-target bpf -O2 -idirafter /usr/include/$$(gcc -print-multiarch)" ;; \
		*/native/*) flags=-Itestdata/bpf/native ;; \
		*) flags= ;; \
		esac; \
		clang-tidy --quiet $$file -- -Iinclude -I$(LINT) $$flags || exit; \
	done

# gcc gives many of its warnings only when it optimises.
$(LINT)/%.warnings: % Makefile
	@mkdir -p $(@D)
	gcc $(ALL_CPPFLAGS) $(ALL_CFLAGS) -O2 -g0 -Werror -MMD -MP -MT $@ -MF $@.d -S -o /dev/null $<
	clang $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -fsyntax-only $<
	@touch $@

# One file a run: given several, clang-tidy 14 carries state from one to the next.
$(LINT)/%.tidy: $(LINT)/%.warnings .clang-tidy
	clang-tidy --quiet $* -- $(ALL_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics
	@touch $@

-include $(C_FILES:%=$(LINT)/%.warnings.d)
