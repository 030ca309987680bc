# The test suites, fuzzers and benchmark. Each test file is a make job, so that downloads, builds
# and tests share the cores. It leaves a TAP report in $(RESULTS).
RESULTS ?= $(BUILD)/results
VARIANT ?= native
FUZZ_SECONDS ?= 600

TEST_SOURCES := $(sort $(wildcard tests/unit/*.c tests/fuzz/*.c tests/oracle/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(TEST_SOURCES)))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(filter %_fuzz.c,$(TEST_SOURCES)))
ORACLES := $(patsubst %.c,$(BUILD)/%,$(filter tests/oracle/%,$(TEST_SOURCES)))
FUZZ ?= $(patsubst %_fuzz,%,$(notdir $(FUZZERS)))

.PHONY: test test-quick test-kernel test-slow test-asan test-tsan test-fuzz fuzz bench unit-tests \
	oracles fuzzers run-quick run-kernel run-slow run-threaded run-asan run-tsan run-fuzz kernels-amd64 \
	kernels-arm64

unit-tests: $(UNIT_TESTS)
oracles: $(ORACLES)

$(UNIT_TESTS) $(ORACLES): %: %.o $(CORE) $(BUILD)/link.flags
	$(LINK_PROGRAM) -o $@ $(INPUTS) $(LIBRARIES) -lcmocka

$(FUZZERS): %: %.o $(CORE) $(BUILD)/link.flags
	$(LINK_PROGRAM) -fsanitize=fuzzer -o $@ $(INPUTS) $(LIBRARIES)

# $(call suites,TARGETS): runs them all, even if some fail, then prints the counts.
suites = rm -rf $(RESULTS); $(MAKE) $(PARALLEL) -s -k $1; tests/count-results $(RESULTS) $$?

test:
	+@$(call suites,run-kernel run-quick run-asan run-tsan run-fuzz)
test-quick test-kernel test-slow test-asan test-tsan test-fuzz: test-%:
	+@$(call suites,run-$*)

# --- Suites ---------------------------------------------------------------------------------------

bats_jobs = $(patsubst %,run/%,$(sort $(wildcard $1)))
run-quick: $(call bats_jobs,tests/cli/*.bats) $(UNIT_TESTS:$(BUILD)/%=run/%)
run-slow: $(call bats_jobs,tests/slow/*.bats)
# Only `add` starts threads, and these files are about it.
run-threaded: $(call bats_jobs,$(addprefix tests/cli/,add*.bats btf.bats cache*.bats running.bats)) \
	run/tests/unit/pool_test

KERNEL_JOBS := $(call bats_jobs,tests/kernel/*.bats)
# The release is built from the git history, which the tarball of `make dist` does not have.
ifeq ($(wildcard .git),)
run-kernel: kernels-amd64 kernels-arm64 $(filter-out %/release.bats %/migration.bats,$(KERNEL_JOBS))
	@echo 'not run: release.bats and migration.bats of tests/kernel/, which need a git clone'
else
run-kernel: kernels-amd64 kernels-arm64 $(KERNEL_JOBS)
endif

RECORD = tests/record $(RESULTS) $(VARIANT)/$(@:run/tests/%=%)
BATS = DBGIDX=$(abspath $(BUILD)/dbgidx) bats --tap --print-output-on-failure

# A sanitizer cannot be linked statically, or run under strace or `ulimit -v`.
ifeq ($(VARIANT),native)
PROGRAMS := all static $(ORACLES)
else
PROGRAMS := all $(ORACLES)
BATS += --filter-tags '!native'
endif

run/tests/cli/%.bats: $(PROGRAMS)
	@$(RECORD) env $(BATS) tests/cli/$*.bats

run/tests/kernel/%.bats: $(PROGRAMS) kernels-amd64 kernels-arm64
	@$(RECORD) env $(BATS) tests/kernel/$*.bats

run/tests/slow/%.bats: $(PROGRAMS) kernels-amd64 kernels-arm64
	@$(RECORD) env $(BATS) tests/slow/$*.bats

run/tests/unit/%: $(BUILD)/tests/unit/% FORCE
	@$(RECORD) env CMOCKA_MESSAGE_OUTPUT=TAP $<

# The slow tests fetch the oldest and the newest arm64 kernel themselves.
SERIES_amd64 := 6.12 6.1 5.10 7.3
SERIES_arm64 := 6.12 6.1
kernels-amd64 kernels-arm64: kernels-%:
	@for series in $(SERIES_$*); do scripts/get-kernel $$series cloud-$* >/dev/null || exit; done

# --- Sanitizers and fuzzers -----------------------------------------------------------------------

# $(call variant,NAME,SANITIZERS): the settings for a separate build, in $(BUILD)/NAME.
variant = VARIANT=$1 BUILD=$(BUILD)/$1 RESULTS=$(RESULTS) CC=clang LINK=shared \
	CFLAGS='-O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all -fsanitize=$2'
ASAN := address,undefined
# Fixtures are too small to be planned in parts, or to be freed early, without this.
FORGETFUL := -DPART_SITES=2 -DKEPT_BYTES=1
FUZZING := $(ASAN),fuzzer-no-link

run-asan:
	@$(MAKE) $(call variant,asan,$(ASAN)) CPPFLAGS='$(FORGETFUL)' run-quick
run-tsan:
	@$(MAKE) $(call variant,tsan,thread) run-threaded
run-fuzz: all
	@$(MAKE) $(call variant,fuzz,$(FUZZING)) DBGIDX=$(abspath $(BUILD)/dbgidx) \
		$(FUZZ:%=run/tests/replay/%)
fuzzers:
	@$(MAKE) $(call variant,fuzz,$(FUZZING)) $(FUZZ:%=$(BUILD)/fuzz/tests/fuzz/%_fuzz)
fuzz: all
	@$(MAKE) $(PARALLEL) -s -k $(call variant,fuzz,$(FUZZING)) \
		DBGIDX=$(abspath $(BUILD)/dbgidx) $(FUZZ:%=fuzz/%)

run/tests/replay/%: $(BUILD)/tests/fuzz/%_fuzz FORCE
	@$(RECORD) tests/fuzz/run $< replay

fuzz/%: $(BUILD)/tests/fuzz/%_fuzz FORCE
	@tests/fuzz/run $< $(FUZZ_SECONDS)

bench: all
	@python3 -B bench/measure-speed --dbgidx $(BUILD)/dbgidx $(BENCH)
